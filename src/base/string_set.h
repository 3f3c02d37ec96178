/* Numbers distinct strings in the order that they first appear. A zeroed set is empty. */
#ifndef HLD_BASE_STRING_SET_H
#define HLD_BASE_STRING_SET_H

#include <stdint.h>

#include "base/array.h"

typedef struct {
    buffer bytes; /* Each string, then a terminator. */
    ARRAY(size_t) starts;
    uint32_t *table; /* [table_size] a string's number plus one, or 0 */
    size_t table_size;
} string_set;

/* Gives the string's number, adding it if it is new. False when out of memory. */
bool string_set_add(string_set *set, slice string, uint32_t *number);

/* False where the set lacks the string. */
bool string_set_find(const string_set *set, slice string, uint32_t *number);

static inline size_t string_set_count(const string_set *set)
{
    return set->starts.n;
}

/* Terminated too, and valid until the next addition. */
slice string_set_get(const string_set *set, size_t number);

void string_set_free(string_set *set);

#endif
