#include "pretrained/spacy/folder.h"

#include <msgpack.h>

#include "base/hash.h"

void folder_close(spacy_folder *f)
{
    part_file_close(&f->file);
    json_object_put(f->json);
    if (f->zone)
        msgpack_zone_free(f->zone);
    *f = (spacy_folder){.path = f->path, .err = f->err, .digest = f->digest};
}

static hld_status open_next(spacy_folder *f, const char *name)
{
    folder_close(f);
    TRY(part_file_open(&f->file, f->path, name, f->err));
    const uint64_t digests[] = {f->digest, part_file_digest(&f->file)};
    f->digest = hash_bytes(digests, sizeof digests);
    f->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    return f->zone ? HLD_OK : fail_memory(f->err);
}

packed folder_unpack(spacy_folder *f, slice bytes)
{
    msgpack_object *value = msgpack_zone_malloc(f->zone, sizeof *value);
    if (!value || bytes.n == 0)
        return nullptr;
    msgpack_unpack_return result = msgpack_unpack(bytes.at, bytes.n, nullptr, f->zone, value);
    return result == MSGPACK_UNPACK_SUCCESS ? value : nullptr;
}

json_object *folder_parse_json(spacy_folder *f, slice bytes)
{
    json_object_put(f->json);
    f->json = bytes.n > 0 ? json_from(bytes) : nullptr;
    return f->json;
}

hld_status folder_read_packed(packed *out, spacy_folder *f, const char *name)
{
    TRY(open_next(f, name));
    *out = folder_unpack(f, f->file.bytes);
    return *out ? HLD_OK : fail_damaged(f, "it is cut short, or is not MessagePack");
}

hld_status folder_read_json(json_object **out, spacy_folder *f, const char *name)
{
    TRY(open_next(f, name));
    TRY(json_from_part(&f->json, &f->file, f->err));
    *out = f->json;
    return HLD_OK;
}

float *folder_floats(spacy_folder *f, size_t n)
{
    return msgpack_zone_malloc(f->zone, n * sizeof(float));
}

static bool has_type(packed value, msgpack_object_type type)
{
    return value && value->type == type;
}

bool packed_is_map(packed value)
{
    return has_type(value, MSGPACK_OBJECT_MAP);
}

bool packed_is_array(packed value)
{
    return has_type(value, MSGPACK_OBJECT_ARRAY);
}

bool packed_is_true(packed value)
{
    return has_type(value, MSGPACK_OBJECT_BOOLEAN) && value->via.boolean;
}

size_t packed_length(packed value)
{
    if (packed_is_map(value))
        return value->via.map.size;
    return packed_is_array(value) ? value->via.array.size : 0;
}

packed packed_item(packed value, size_t index)
{
    if (index >= packed_length(value))
        return nullptr;
    return packed_is_map(value) ? &value->via.map.ptr[index].val : &value->via.array.ptr[index];
}

packed packed_key(packed map, size_t index)
{
    return packed_is_map(map) && index < map->via.map.size ? &map->via.map.ptr[index].key : nullptr;
}

packed packed_member(packed map, const char *name)
{
    for (size_t i = 0; i < packed_length(map); i++) {
        if (slice_is(packed_bytes(packed_key(map, i)), name))
            return packed_item(map, i);
    }
    return nullptr;
}

slice packed_bytes(packed value)
{
    if (has_type(value, MSGPACK_OBJECT_STR))
        return (slice){value->via.str.ptr, value->via.str.size};
    if (has_type(value, MSGPACK_OBJECT_BIN))
        return (slice){value->via.bin.ptr, value->via.bin.size};
    return (slice){nullptr, 0};
}

uint64_t packed_integer(packed value, uint64_t otherwise)
{
    if (has_type(value, MSGPACK_OBJECT_NEGATIVE_INTEGER))
        return (uint64_t)value->via.i64;
    return has_type(value, MSGPACK_OBJECT_POSITIVE_INTEGER) ? value->via.u64 : otherwise;
}
