/* Finds the end of a run of printable ASCII, which most text is, eight bytes at a time. */
#ifndef HLD_TEXT_PRINTABLE_H
#define HLD_TEXT_PRINTABLE_H

#include <stdint.h>

#include "base/array.h"

/* Also stops at each byte of `stops`, which should be a literal, for the compiler to unroll. */
static inline size_t skip_printable(slice text, size_t position, const char *stops)
{
    const uint64_t ones = 0x0101010101010101u;
    for (uint64_t eight; position + sizeof eight <= text.n; position += sizeof eight) {
        memcpy(&eight, text.at + position, sizeof eight);
        /* Each byte that is looked for sets its top bit; the lowest such bit is exact. */
        uint64_t found = (eight - 0x20 * ones) | (eight + ones) | eight;
        for (size_t i = 0; i < strlen(stops); i++)
            found |= (eight ^ (uint8_t)stops[i] * ones) - ones;
        if (found & 0x80 * ones)
            return position + (size_t)__builtin_ctzll(found & 0x80 * ones) / 8;
    }
    for (; position < text.n; position++) {
        bool stop = text.at[position] < ' ' || text.at[position] > '~';
        for (size_t i = 0; i < strlen(stops); i++)
            stop |= text.at[position] == stops[i];
        if (stop)
            break;
    }
    return position;
}

#endif
