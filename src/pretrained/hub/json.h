/* The JSON of pretrained models and of the hub. Every accessor takes null and any type of value, so
 * a reader follows a path and checks once, at its end. */
#ifndef HLD_PRETRAINED_HUB_JSON_H
#define HLD_PRETRAINED_HUB_JSON_H

#include <json-c/json.h>

#include "pretrained/hub/part_file.h"

#define MAX_JSON_BYTES ((size_t)64 << 20)

/* Null unless the bytes are one JSON value. Free it with json_object_put. */
json_object *json_from(slice bytes);

/* The same for a whole file, and for some of its bytes. */
hld_status json_from_part(json_object **out, const part_file *file, hld_error *err);
hld_status json_within_part(json_object **out, slice bytes, const part_file *file, hld_error *err);

/* Null where there is none. */
json_object *json_member(json_object *object, const char *name);
json_object *json_item(json_object *array, size_t index);

/* 0 for anything but an array. */
size_t json_length(json_object *array);

/* Terminated too. Empty for anything but a string. */
slice json_text(json_object *string);

/* False for anything but a whole number from 0 to `most`. */
bool json_count(size_t *out, json_object *number, size_t most);

/* `otherwise` for anything but true or false. */
bool json_flag(json_object *flag, bool otherwise);

#endif
