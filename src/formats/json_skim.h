/* Finds the members of a JSON object without building a tree, which is all that most rows need. It
 * takes only plain, standard JSON, and leaves the rest and every fault to a full parser. */
#ifndef HLD_FORMATS_JSON_SKIM_H
#define HLD_FORMATS_JSON_SKIM_H

#include "base/array.h"

typedef enum {
    VALUE_NULL,
    VALUE_STRING,
    VALUE_INTEGER,      /* One that fits in 64 bits, in its shortest spelling. */
    VALUE_HUGE_INTEGER, /* Only from the full parser, which has clamped it to 64 bits. */
    VALUE_OTHER
} value_kind;

typedef struct {
    slice name;
    slice value; /* A string's characters or an integer's digits, with a terminator. */
    value_kind kind;
} json_member;

typedef ARRAY(json_member) member_list;

/* Replaces the list, whose values are put in `strings`. A terminator must follow `object`. False
 * where it is left to a full parser, as it is when out of memory. */
bool skim_json_object(member_list *out, buffer *strings, slice object);

#endif
