/* Finds where each value of a JSON array, or of a run of JSON values, ends, without parsing it. */
#ifndef HLD_FORMATS_JSON_SPLIT_H
#define HLD_FORMATS_JSON_SPLIT_H

#include "base/array.h"

/* Zero it at the start of each value. */
typedef struct {
    size_t depth;
    bool in_string, escaped, started;
} json_splitter;

/* Scans on from `*position`. True if the value ends, with `*position` just past it; otherwise all
 * the bytes are used, and the scan can go on when there are more. */
bool json_value_ends(json_splitter *splitter, slice bytes, size_t *position);

#endif
