/* The format: the header's length as a u64, a JSON header of each tensor's type, shape and byte
 * range, then the tensors. */
#include "pretrained/hub/safetensors.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/pages.h"
#include "pretrained/hub/json.h"
#include "pretrained/hub/torch_file.h"

struct safetensors {
    part_file file;
    json_object *header;
    slice data;
    ARRAY(float *) copies;
};

static bool tensor_bytes(slice *out, json_object *tensor, slice data)
{
    json_object *offsets = json_member(tensor, "data_offsets");
    size_t start, end;
    if (!json_count(&end, json_item(offsets, 1), data.n) ||
        !json_count(&start, json_item(offsets, 0), end))
        return false;
    *out = (slice){data.at + start, end - start};
    return true;
}

static int by_place(const void *a, const void *b)
{
    const slice *x = a, *y = b;
    return x->at != y->at ? (x->at > y->at) - (x->at < y->at) : (x->n > y->n) - (x->n < y->n);
}

/* The format has each byte in exactly one tensor. That also shows a name that is given twice, of
 * which json-c keeps the last. places: [the header's members] */
static hld_status check_places(slice *places, const safetensors *weights, hld_error *err)
{
    const part_file *file = &weights->file;
    size_t n = 0;
    struct json_object_iter member;
    json_object_object_foreachC(weights->header, member)
    {
        if (strcmp(member.key, "__metadata__") != 0 &&
            !tensor_bytes(&places[n++], member.val, weights->data))
            return fail_part_damaged(err, file, "it is cut short of the tensor %.80s", member.key);
    }
    qsort(places, n, sizeof *places, by_place);
    slice rest = weights->data;
    size_t i = 0;
    while (i < n && places[i].at == rest.at)
        slice_cut(&rest, places[i++].n);
    if (i < n || rest.n > 0)
        return fail_part_damaged(err, file, "its tensors overlap, or leave bytes out");
    return HLD_OK;
}

static hld_status read_header(safetensors *weights, hld_error *err)
{
    const part_file *file = &weights->file;
    uint64_t length = UINT64_MAX;
    if (weights->data.n >= sizeof length)
        slice_read(&length, &weights->data, sizeof length);
    if (length <= weights->data.n)
        TRY(json_within_part(&weights->header, slice_cut(&weights->data, length), file, err));
    if (!json_object_is_type(weights->header, json_type_object))
        return fail_part_damaged(err, file, "its header is cut short or is not safetensors");
    slice *places = calloc((size_t)json_object_object_length(weights->header) + 1, sizeof *places);
    hld_status status = places ? check_places(places, weights, err) : fail_memory(err);
    free(places);
    return status;
}

static bool is_sharded(const char *folder)
{
    return part_file_exists(folder, "model.safetensors.index.json") ||
           part_file_exists(folder, "pytorch_model.bin.index.json");
}

static hld_status read_folder(safetensors *weights, const char *folder, hld_error *err)
{
    bool is_safe = part_file_exists(folder, "model.safetensors");
    bool is_pickled = !is_safe && part_file_exists(folder, "pytorch_model.bin");
    if (!is_safe && !is_pickled && is_sharded(folder))
        return fail(err, HLD_ERR_MODEL,
                    "the weights in %.300s are in several shards, and hld reads one file; write "
                    "one with save_pretrained(folder, max_shard_size=\"100GB\")",
                    folder);
    TRY(part_file_open(&weights->file, folder,
                       is_pickled ? "pytorch_model.bin" : "model.safetensors", err));
    weights->data = weights->file.bytes;
    return is_pickled ? torch_file_list(&weights->header, &weights->file, err)
                      : read_header(weights, err);
}

hld_status safetensors_open(safetensors **out, const char *folder, hld_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_memory(err);
    hld_status status = read_folder(*out, folder, err);
    if (status != HLD_OK) {
        safetensors_close(*out);
        *out = nullptr;
    }
    return status;
}

void safetensors_close(safetensors *weights)
{
    if (!weights)
        return;
    for (size_t i = 0; i < weights->copies.n; i++)
        free(weights->copies.at[i]);
    free(weights->copies.at);
    json_object_put(weights->header);
    part_file_close(&weights->file);
    free(weights);
}

const part_file *safetensors_file(const safetensors *weights)
{
    return &weights->file;
}

bool safetensors_has(const safetensors *weights, const char *name)
{
    return json_member(weights->header, name) != nullptr;
}

static uint32_t load_u16(const char *bytes)
{
    return (uint8_t)bytes[0] | (uint32_t)(uint8_t)bytes[1] << 8;
}

static float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float load_bf16(const char *bytes)
{
    return from_bits(load_u16(bytes) << 16);
}

static float load_f16(const char *bytes)
{
    uint32_t bits = load_u16(bytes), exponent = (bits >> 10) & 0x1F, fraction = bits & 0x3FF;
    float magnitude = exponent == 0      ? (float)fraction * 0x1p-24f
                      : exponent == 0x1F ? INFINITY
                                         : from_bits((exponent + 127 - 15) << 23 | fraction << 13);
    return bits & 0x8000 ? -magnitude : magnitude;
}

typedef struct {
    const char *name;
    size_t size;
    float (*load)(const char *bytes); /* Null where the bytes need only be aligned. */
} number_type;

static const number_type *find_type(slice name)
{
    static const number_type types[] = {
        {"F32", 4, nullptr}, {"F16", 2, load_f16}, {"BF16", 2, load_bf16}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_is(name, types[i].name))
            return &types[i];
    return nullptr;
}

static bool has_shape(json_object *shape, size_t rows, size_t columns)
{
    size_t sizes[2];
    return json_length(shape) == (columns ? 2 : 1) &&
           json_count(&sizes[0], json_item(shape, 0), rows) && sizes[0] == rows &&
           (!columns ||
            (json_count(&sizes[1], json_item(shape, 1), columns) && sizes[1] == columns));
}

/* Null when out of memory. */
static const float *as_floats(safetensors *weights, slice bytes, const number_type *type)
{
    if (type->size == sizeof(float) && (uintptr_t)bytes.at % sizeof(float) == 0)
        return (const float *)(const void *)bytes.at;
    size_t count = bytes.n / type->size;
    float *copy = allocate_pages(count * sizeof *copy);
    if (!copy || !array_push(&weights->copies, copy)) {
        free(copy);
        return nullptr;
    }
    if (!type->load)
        return memcpy(copy, bytes.at, count * sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = type->load(bytes.at + i * type->size);
    return copy;
}

static bool all_finite(const float *values, size_t count)
{
    /* Only an exponent of all ones carries into the sign. */
    uint32_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & 0x7F800000) + 0x00800000;
    }
    return carries >> 31 == 0;
}

hld_status safetensors_floats(const float **out, safetensors *weights, const char *name,
                              size_t rows, size_t columns, hld_error *err)
{
    const part_file *file = &weights->file;
    json_object *tensor = json_member(weights->header, name);
    slice bytes, type_name = json_text(json_member(tensor, "dtype"));
    const number_type *type = find_type(type_name);
    if (!tensor_bytes(&bytes, tensor, weights->data))
        return fail_part_unsupported(err, file, EXAMPLE_ENCODER, "it has no tensor %s", name);
    if (!type)
        return fail_part_unsupported(err, file, EXAMPLE_ENCODER,
                                     "%s is of type \"%.16s\", not F32, F16 or BF16", name,
                                     type_name.at);
    if (json_member(tensor, "strided"))
        return fail_part_unsupported(err, file, EXAMPLE_ENCODER, "%s is not contiguous", name);
    size_t width = MAX(columns, 1), count = bytes.n / type->size;
    if (!has_shape(json_member(tensor, "shape"), rows, columns))
        return fail_part_damaged(err, file, "%s is not %zu by %zu, as the configuration has it",
                                 name, rows, width);
    if (bytes.n % type->size != 0 || count % width != 0 || count / width != rows)
        return fail_part_damaged(err, file, "the bytes of %s do not match its shape", name);
    *out = as_floats(weights, bytes, type);
    if (!*out)
        return fail_memory(err);
    bool finite = all_finite(*out, count);
    part_file_release(file);
    return finite ? HLD_OK
                  : fail_part_damaged(err, file, "%s has a number that is not finite", name);
}

void safetensors_forget(safetensors *weights, const float *values)
{
    if (weights->copies.n > 0 && weights->copies.at[weights->copies.n - 1] == values)
        free(weights->copies.at[--weights->copies.n]);
}
