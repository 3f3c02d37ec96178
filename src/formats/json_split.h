/* Finds where each value of a JSON array, or of a run of JSON values, ends, without parsing it.
 * A lost or stray quote or brace spoils the value that it is in, not the rest of the file. */
#ifndef HLD_FORMATS_JSON_SPLIT_H
#define HLD_FORMATS_JSON_SPLIT_H

#include <stdint.h>

#include "base/array.h"

/* Zero it at the start of each value. */
typedef struct {
    size_t depth;
    uint64_t objects; /* Whether each open bracket is a brace, the innermost in the lowest bit. */
    char last;        /* The last mark outside strings; 0 before the first. */
    bool in_string, escaped;
} json_splitter;

/* Scans on from `*position`. True if the value ends, with `*position` just past it; otherwise all
 * the bytes are used, and the scan can go on when there are more. */
bool json_value_ends(json_splitter *splitter, slice bytes, size_t *position);

#endif
