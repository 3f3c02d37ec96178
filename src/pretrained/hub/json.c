#include "pretrained/hub/json.h"

#include "base/error.h"
#include "base/json_values.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* XLM-R's tokeniser has 750,000. */
#define MAX_JSON_VALUES 2000000

static bool is_too_large(slice bytes)
{
    return bytes.n > MAX_JSON_BYTES || json_has_over(MAX_JSON_VALUES, bytes.at, bytes.n);
}

json_object *json_from(slice bytes)
{
    if (is_too_large(bytes))
        return nullptr;
    if (slice_is((slice){bytes.at, MIN(bytes.n, 3)}, BYTE_ORDER_MARK))
        slice_cut(&bytes, 3);
    bytes = slice_trim(bytes);
    json_tokener *parser = json_tokener_new();
    if (!parser)
        return nullptr;
    json_object *value = json_tokener_parse_ex(parser, bytes.at, (int)bytes.n);
    if (json_tokener_get_parse_end(parser) != bytes.n) {
        json_object_put(value);
        value = nullptr;
    }
    json_tokener_free(parser);
    return value;
}

hld_status json_from_part(json_object **out, const part_file *file, hld_error *err)
{
    return json_within_part(out, file->bytes, file, err);
}

hld_status json_within_part(json_object **out, slice bytes, const part_file *file, hld_error *err)
{
    if ((*out = json_from(bytes)))
        return HLD_OK;
    if (is_too_large(bytes))
        return fail_part_damaged(err, file, "its JSON is over %zu MiB or %d values",
                                 MAX_JSON_BYTES >> 20, MAX_JSON_VALUES);
    return fail_part_damaged(err, file, "it is cut short or is not JSON");
}

json_object *json_member(json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

json_object *json_item(json_object *array, size_t index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : nullptr;
}

size_t json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

slice json_text(json_object *string)
{
    if (!json_object_is_type(string, json_type_string))
        return slice_of("");
    return (slice){json_object_get_string(string), (size_t)json_object_get_string_len(string)};
}

bool json_count(size_t *out, json_object *number, size_t most)
{
    int64_t value = json_object_is_type(number, json_type_int) ? json_object_get_int64(number) : -1;
    bool fits = value >= 0 && (uint64_t)value <= most;
    *out = fits ? (size_t)value : 0;
    return fits;
}

bool json_flag(json_object *flag, bool otherwise)
{
    return json_object_is_type(flag, json_type_boolean) ? json_object_get_boolean(flag) : otherwise;
}
