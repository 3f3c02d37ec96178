/* Reads the files of a pipeline's folder, one at a time. The only user of msgpack-c. */
#ifndef HLD_PRETRAINED_SPACY_FOLDER_H
#define HLD_PRETRAINED_SPACY_FOLDER_H

#include <stdint.h>

#include "base/error.h"
#include "pretrained/hub/json.h"

/* Set `path` and `err`, and zero the rest. What is read lasts until the next file is. */
typedef struct {
    const char *path;
    hld_error *err;
    uint64_t digest; /* Of the files read so far. */
    part_file file;
    json_object *json;
    struct msgpack_zone *zone;
} spacy_folder;

/* A MessagePack value. Its accessors take null and any type, as those for JSON do. */
typedef const struct msgpack_object *packed;

hld_status folder_read_packed(packed *out, spacy_folder *f, const char *name);
hld_status folder_read_json(json_object **out, spacy_folder *f, const char *name);
void folder_close(spacy_folder *f);

/* Values that were serialised into a string of the current file. Null where they are damaged. */
packed folder_unpack(spacy_folder *f, slice bytes);
json_object *folder_parse_json(spacy_folder *f, slice bytes);

/* Room for floats, or null. */
float *folder_floats(spacy_folder *f, size_t n);

/* Each names the current file. */
#define fail_damaged(f, ...) fail_part_damaged((f)->err, &(f)->file, __VA_ARGS__)
#define fail_unsupported(f, ...)                                                                   \
    fail_part_unsupported((f)->err, &(f)->file, EXAMPLE_PIPELINE, __VA_ARGS__)

bool packed_is_map(packed value);
bool packed_is_array(packed value);
bool packed_is_true(packed value);

/* A map's entries or an array's items; 0 for anything else. */
size_t packed_length(packed value);

/* Null where there is none. An item of a map is an entry's value. */
packed packed_item(packed value, size_t index);
packed packed_key(packed map, size_t index);
packed packed_member(packed map, const char *name);

/* Text or binary data. For anything else, empty and at null. */
slice packed_bytes(packed value);

/* `otherwise` for anything but an integer. */
uint64_t packed_integer(packed value, uint64_t otherwise);

/* A precision and a string for "%.*s": as much of a name from a file as a message can hold. */
#define QUOTED(name) (int)MIN((name).n, 60), (name).at ? (name).at : ""

#endif
