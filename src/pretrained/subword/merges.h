/* Byte-pair encoding (Sennrich et al. 2016): joins neighbours, the pair of lowest rank first. */
#ifndef HLD_PRETRAINED_SUBWORD_MERGES_H
#define HLD_PRETRAINED_SUBWORD_MERGES_H

#include <stdint.h>

#include "base/array.h"

typedef struct {
    uint32_t byte_ids[256];
    struct merge *cells; /* [1 << n_bits] */
    unsigned n_bits;
} merge_table;

/* Makes room in a zeroed table. False when out of memory. */
bool merge_table_init(merge_table *table, size_t n_merges);
void merge_table_add(merge_table *table, uint32_t left, uint32_t right, uint32_t joined,
                     size_t rank);
void merge_table_free(merge_table *table);

typedef struct {
    uint32_t id;
    uint32_t previous, next; /* Where its neighbours start. */
    uint32_t rank, joined;   /* Of the merge with the next. */
} merge_symbol;

/* A zeroed one is ready. */
typedef struct {
    ARRAY(merge_symbol) symbols; /* By the byte that each starts at. */
    ARRAY(uint64_t) queue;       /* A heap of merges: the rank, then the left symbol's start. */
} merged_word;

/* Takes time n log n for a word of 1 to 2^32 - 1 bytes. Follow `next` from the first symbol to the
 * word's end. False when out of memory. */
bool merge_word(merged_word *out, const merge_table *table, slice word);

void merged_word_free(merged_word *word);

#endif
