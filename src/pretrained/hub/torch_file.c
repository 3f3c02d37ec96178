/* The pickle describes each tensor as a view of a storage, whose bytes lie elsewhere: in a member
 * of the zip, or in the older format after the pickles. */
#include "pretrained/hub/torch_file.h"

#include <stdckdint.h>
#include <string.h>

#include "base/error.h"
#include "base/string_set.h"
#include "formats/archive.h"
#include "pretrained/hub/pickle.h"

#define MAX_DIMENSIONS 16
#define MAX_NAME_BYTES 1024

/* A pickle of the number that the older format starts with, after its protocol. */
#define OLD_MAGIC "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19"
#define OLD_PREAMBLE_PICKLES 3

typedef struct {
    const char *class, *name;
    size_t size;
} storage_type;

typedef struct {
    const storage_type *type;
    slice bytes; /* Null until they are found. */
} storage;

typedef struct {
    const part_file *file;
    pickle state;
    string_set keys;
    ARRAY(storage) storages; /* By the numbers of their keys. */
} reader;

/* ---- Storages ---- */

static const storage_type *find_type(slice class)
{
    static const storage_type types[] = {
        {"FloatStorage", "F32", 4},  {"HalfStorage", "F16", 2}, {"BFloat16Storage", "BF16", 2},
        {"DoubleStorage", "F64", 8}, {"LongStorage", "I64", 8}, {"IntStorage", "I32", 4},
        {"ShortStorage", "I16", 2},  {"CharStorage", "I8", 1},  {"ByteStorage", "U8", 1},
        {"BoolStorage", "BOOL", 1}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_is(class, types[i].class))
            return &types[i];
    return nullptr;
}

/* A storage is pickled as ("storage", class, key, device, count), and before torch 0.4 a view. */
static slice key_of(const pickle *p, pickled persistent)
{
    slice key = pickle_get(p, pickle_item(p, pickle_item(p, persistent, 0), 2))->text;
    return key.n <= MAX_NAME_BYTES ? key : slice_of("");
}

static storage *find_storage(const reader *r, slice key)
{
    uint32_t number;
    return string_set_find(&r->keys, key, &number) ? &r->storages.at[number] : nullptr;
}

static hld_status read_state(reader *r, slice *rest, hld_error *err)
{
    const pickle *p = &r->state;
    TRY(pickle_read(&r->state, rest, r->file, err));
    for (pickled value = 0; value < p->values.n; value++) {
        if (pickle_get(p, value)->kind != PICKLE_PERSISTENT)
            continue;
        pickled facts = pickle_item(p, value, 0);
        storage found = {.type = find_type(pickle_name(p, pickle_item(p, facts, 1), "torch"))};
        if (!found.type || pickle_item(p, facts, 5))
            return fail_part_unsupported(err, r->file, EXAMPLE_ENCODER,
                                         "it has a storage that is not of plain numbers");
        uint32_t number;
        if (!string_set_add(&r->keys, key_of(p, value), &number) ||
            (number == r->storages.n && !array_push(&r->storages, found)))
            return fail_memory(err);
    }
    return HLD_OK;
}

static hld_status fail_format(const reader *r, hld_error *err)
{
    return fail_part_damaged(err, r->file, "it is cut short or is not what torch.save writes");
}

/* Every member is in one folder, of any name. */
static slice name_in_folder(const archive *zip, size_t member)
{
    slice name = slice_of(archive_name(zip, member));
    slice_take(&name, '/');
    return name;
}

static hld_status read_members(reader *r, archive *zip, hld_error *err)
{
    slice state = {}, order = slice_of("little");
    for (size_t i = 0; i < archive_count(zip); i++) {
        slice name = name_in_folder(zip, i);
        if ((slice_is(name, "data.pkl") && !archive_in_place(&state, zip, i)) ||
            (slice_is(name, "byteorder") && !archive_in_place(&order, zip, i)))
            return fail_format(r, err);
    }
    if (!state.at)
        return fail_format(r, err);
    if (!slice_is(order, "little"))
        return fail_part_unsupported(err, r->file, EXAMPLE_ENCODER, "it is not little-endian");
    TRY(read_state(r, &state, err));
    for (size_t i = 0; i < archive_count(zip); i++) {
        slice name = name_in_folder(zip, i);
        storage *s = slice_is(slice_take(&name, '/'), "data") ? find_storage(r, name) : nullptr;
        if (s && !archive_in_place(&s->bytes, zip, i))
            return fail_format(r, err);
    }
    return HLD_OK;
}

static hld_status read_zip(reader *r, hld_error *err)
{
    archive *zip;
    hld_status status = archive_open(&zip, r->file->bytes, err);
    if (status != HLD_OK)
        return status == HLD_ERR_MEMORY ? status : fail_format(r, err);
    status = read_members(r, zip, err);
    archive_close(zip);
    return status;
}

/* After the state comes a list of keys, and then each storage: its count as a u64, and its bytes.
 */
static hld_status read_old_format(reader *r, pickle *other, hld_error *err)
{
    slice rest = r->file->bytes;
    for (int i = 0; i < OLD_PREAMBLE_PICKLES; i++)
        TRY(pickle_read(other, &rest, r->file, err));
    TRY(read_state(r, &rest, err));
    TRY(pickle_read(other, &rest, r->file, err));
    for (size_t i = 0; i < other->entries.n; i++) {
        slice key = pickle_get(other, other->entries.at[i].value)->text;
        storage *s = key.n <= MAX_NAME_BYTES ? find_storage(r, key) : nullptr;
        uint64_t count;
        if (!s || rest.n < sizeof count)
            return fail_format(r, err);
        slice_read(&count, &rest, sizeof count);
        if (count > rest.n / s->type->size)
            return fail_format(r, err);
        s->bytes = slice_cut(&rest, count * s->type->size);
    }
    return HLD_OK;
}

/* ---- Tensors ---- */

/* A tensor's (storage, offset, shape, strides, ...), or None for any other value. */
static pickled tensor_arguments(const pickle *p, pickled value)
{
    if (slice_is(pickle_name(p, pickle_item(p, value, 0), "torch._utils"), "_rebuild_parameter"))
        value = pickle_item(p, pickle_item(p, value, 1), 0);
    slice function = pickle_name(p, pickle_item(p, value, 0), "torch._utils");
    return slice_is(function, "_rebuild_tensor_v2") ? pickle_item(p, value, 1) : 0;
}

typedef struct {
    size_t shape[MAX_DIMENSIONS], n_dimensions;
    size_t offset, count; /* In numbers. */
    bool is_strided;
} view;

static bool read_view(view *out, const pickle *p, pickled arguments)
{
    pickled shape = pickle_item(p, arguments, 2), strides = pickle_item(p, arguments, 3);
    *out = (view){.n_dimensions = pickle_get(p, shape)->n_items, .count = 1};
    if (out->n_dimensions > MAX_DIMENSIONS ||
        !pickle_count(&out->offset, p, pickle_item(p, arguments, 1)))
        return false;
    for (size_t i = out->n_dimensions, stride; i-- > 0;) {
        if (!pickle_count(&out->shape[i], p, pickle_item(p, shape, i)) ||
            !pickle_count(&stride, p, pickle_item(p, strides, i)))
            return false;
        out->is_strided |= out->shape[i] > 1 && stride != out->count;
        if (ckd_mul(&out->count, out->count, out->shape[i]))
            return false;
    }
    if (out->is_strided || out->count == 0)
        out->offset = out->count = 0;
    return true;
}

/* Null when out of memory. */
static json_object *describe(const view *v, const storage *s, const part_file *file)
{
    size_t start = (size_t)(s->bytes.at - file->bytes.at) + v->offset * s->type->size;
    buffer text = {};
    buffer_printf(&text, "{%s\"dtype\":\"%s\",\"data_offsets\":[%zu,%zu],\"shape\":[",
                  v->is_strided ? "\"strided\":true," : "", s->type->name, start,
                  start + v->count * s->type->size);
    for (size_t i = 0; i < v->n_dimensions; i++)
        buffer_printf(&text, "%s%zu", i > 0 ? "," : "", v->shape[i]);
    buffer_puts(&text, "]}");
    json_object *tensor = text.failed ? nullptr : json_from(buffer_slice(&text));
    buffer_free(&text);
    return tensor;
}

static hld_status add_tensor(json_object *list, const reader *r, slice key, pickled arguments,
                             hld_error *err)
{
    const pickle *p = &r->state;
    char name[MAX_NAME_BYTES + 1] = {};
    memcpy(name, key.at, MIN(key.n, MAX_NAME_BYTES));
    const storage *s = find_storage(r, key_of(p, pickle_item(p, arguments, 0)));
    view v;
    if (!s || !s->bytes.at || !read_view(&v, p, arguments))
        return fail_part_damaged(err, r->file, "the tensor %.80s has no storage or no shape", name);
    size_t room = s->bytes.n / s->type->size;
    if (v.offset > room || v.count > room - v.offset)
        return fail_part_damaged(err, r->file, "it is cut short of the tensor %.80s", name);
    json_object *tensor = describe(&v, s, r->file);
    if (tensor && json_object_object_add(list, name, tensor) == 0)
        return HLD_OK;
    json_object_put(tensor);
    return fail_memory(err);
}

static hld_status list_tensors(json_object *list, const reader *r, hld_error *err)
{
    const pickle *p = &r->state;
    for (size_t i = 0; i < p->entries.n; i++) {
        pickle_entry entry = p->entries.at[i];
        pickled arguments = tensor_arguments(p, entry.value);
        if (entry.owner == p->root && entry.key && arguments)
            TRY(add_tensor(list, r, pickle_get(p, entry.key)->text, arguments, err));
    }
    if (json_object_object_length(list) == 0)
        return fail_part_unsupported(err, r->file, EXAMPLE_ENCODER,
                                     "it is not a dictionary of tensors");
    return HLD_OK;
}

/* Protocols from 4 on put a frame's length before the number. */
static bool has_old_format(slice bytes)
{
    size_t start = bytes.n > 1 && bytes.at[1] >= 4 ? 11 : 2, n = strlen(OLD_MAGIC);
    return bytes.n >= start + n && memcmp(bytes.at + start, OLD_MAGIC, n) == 0;
}

hld_status torch_file_list(json_object **out, const part_file *file, hld_error *err)
{
    *out = json_object_new_object();
    if (!*out)
        return fail_memory(err);
    reader r = {.file = file};
    pickle other = {};
    hld_status status =
        has_old_format(file->bytes) ? read_old_format(&r, &other, err) : read_zip(&r, err);
    if (status == HLD_OK)
        status = list_tensors(*out, &r, err);
    pickle_free(&other);
    pickle_free(&r.state);
    string_set_free(&r.keys);
    free(r.storages.at);
    return status;
}
