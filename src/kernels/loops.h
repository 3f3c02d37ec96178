/* The kernels that are written once, in plain C. Each set includes them, so that the compiler
 * widens them to that set's vectors. They work in whole blocks and narrow integers to that end. */
#ifndef HLD_KERNELS_LOOPS_H
#define HLD_KERNELS_LOOPS_H

#include <string.h>

#include "kernels/kernels.h"

/* Most weights lie outside the nearest caches, so each is asked for this many items early. */
#define LOOK_AHEAD (KERNEL_BLOCK / 2)

/* The hot loop. The wait for memory hides the search for repeats, so they share it. Leaves times in
 * place of `earlier`, and returns that of the first item. */
static inline uint16_t fetch_row(feature_row *restrict out, feature_memory *restrict met,
                                 const int8_t *restrict table, const uint32_t *restrict hashes,
                                 uint32_t slot_mask, size_t n)
{
    uint32_t slots[MAX_ROW_ITEMS + KERNEL_BLOCK];
    uint16_t identities[MAX_ROW_ITEMS + KERNEL_BLOCK];
    for (size_t i = 0; i < LOOK_AHEAD; i++)
        __builtin_prefetch(table + (hashes[i] & slot_mask));
    for (size_t block = 0; block < n + LOOK_AHEAD; block += LOOK_AHEAD) {
        for (size_t i = block; i < block + LOOK_AHEAD; i++) {
            slots[i] = hashes[i] & slot_mask;
            identities[i] = (uint16_t)(hashes[i] >> (32 - IDENTITY_BITS));
        }
    }
    if (met->now + n + KERNEL_BLOCK > UINT16_MAX)
        memset(met, 0, sizeof *met);
    const size_t start = met->now + 1;
    met->now += n;
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        __builtin_prefetch(table + slots[i + LOOK_AHEAD]);
        out->earlier[i] = met->times[identities[i]];
        met->times[identities[i]] = (uint16_t)(start + i);
        out->weights[i] = table[slots[i]];
    }
    return (uint16_t)start;
}

static inline weight_total look_up(feature_row *restrict out, feature_memory *met,
                                   const int8_t *table, const uint32_t *hashes, uint32_t slot_mask,
                                   size_t n)
{
    const uint16_t start = fetch_row(out, met, table, hashes, slot_mask, n);
    for (size_t i = n; i < n + KERNEL_BLOCK; i++) { /* Repeats, to fill the last block. */
        out->earlier[i] = start;
        out->weights[i] = 0;
    }
    int16_t sums[KERNEL_BLOCK] = {}, counts[KERNEL_BLOCK] = {};
    for (size_t block = 0; block < n; block += KERNEL_BLOCK) {
        for (uint16_t i = 0; i < KERNEL_BLOCK; i++) {
            /* A time before this row wraps to a place past it. */
            uint16_t own = (uint16_t)(block + i),
                     last = (uint16_t)(out->earlier[block + i] - start);
            bool is_first = last >= own;
            out->earlier[block + i] = last < own ? last : own;
            sums[i] = (int16_t)(sums[i] + (out->weights[block + i] & -is_first));
            counts[i] = (int16_t)(counts[i] + is_first);
        }
    }
    weight_total total = {};
    for (size_t i = 0; i < KERNEL_BLOCK; i++) {
        total.sum += sums[i];
        total.n_distinct += counts[i];
    }
    return total;
}

static inline void share_weights(double *restrict shares, const feature_row *restrict row,
                                 const int *offsets, size_t n_offsets, size_t n)
{
    /* Each occurrence hands its count to the one before, so that the first has them all. */
    int32_t occurrences[MAX_ROW_ITEMS];
    for (size_t i = 0; i < n; i++)
        occurrences[i] = 0;
#pragma GCC unroll 4
    for (size_t i = n; i-- > 0;)
        occurrences[row->earlier[i]] = occurrences[i] + 1;
    double amounts[MAX_ROW_ITEMS];
    for (size_t i = 0; i < n; i++)
        amounts[i] = row->weights[i] /
                     (double)((int32_t)n_offsets * (occurrences[i] > 1 ? occurrences[i] : 1));
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++)
        amounts[i] = amounts[row->earlier[i]];
    for (size_t part = 0; part < n_offsets; part++) {
        double *shifted = shares + offsets[part];
#pragma GCC unroll 4
        for (size_t i = 0; i < n; i++)
            shifted[i] += amounts[i];
    }
}

/* Every set calls its functions by the same names. */
#define KERNELS_NAMED(name)                                                                        \
    {name, mark_alphanumerics, hash_parts, best_labels, look_up, share_weights, spread_records}

#endif
