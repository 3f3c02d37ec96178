/* The inner loops, once for each instruction set. Only integers are ever summed across a vector,
 * so every set gives exactly the same results. */
#ifndef HLD_KERNELS_KERNELS_H
#define HLD_KERNELS_KERNELS_H

#include "hld.h"

/* Kernels work in blocks of this many items, and may read and write to the end of the last one. */
#define KERNEL_BLOCK 64

/* The scores in one row of a label table: a cache line of int8. */
#define ROW_WIDTH 64

/* The item whose rows to ask for while summing item i's: most lie outside the nearest caches. */
static inline size_t item_ahead(size_t i, size_t n)
{
    return i + 16 < n ? i + 16 : i;
}

static inline const int8_t *label_row(const int8_t *table, uint32_t row, uint32_t row_mask)
{
    return table + (size_t)(row & row_mask) * ROW_WIDTH;
}

/* Repeats of a feature are found by the top bits of its hash. A new feature is mistaken for one
 * about once in a hundred times, alike in training and scoring. */
#define IDENTITY_BITS 14

#define MAX_ROW_ITEMS 640

/* One hashed feature for each item. */
typedef struct {
    uint16_t
        earlier[MAX_ROW_ITEMS + KERNEL_BLOCK]; /* The last item with that feature, or itself. */
    int8_t weights[MAX_ROW_ITEMS + KERNEL_BLOCK];
} feature_row;

/* When each feature was last met, by a clock that ticks with every item, so that it seldom needs
 * clearing. A zeroed one is ready. */
typedef struct {
    size_t now;
    uint16_t times[1 << IDENTITY_BITS];
} feature_memory;

/* Of the weights of distinct features. */
typedef struct {
    int32_t sum, n_distinct;
} weight_total;

/* Sixteen values on one cache line. */
#define RECORD_WIDTH 16

typedef struct {
    const char *name;

    /* Bit i % 64 of bits[i / 64] says whether text[i] is an ASCII letter or digit. */
    void (*mark_alphanumerics)(uint64_t *bits, const char *text, size_t n);

    /* hashes[i] is `seed` mixed with parts[0][i], then parts[1][i], and so on. parts: [n_parts][n]
     */
    void (*hash_parts)(uint32_t *hashes, const uint32_t *const *parts, uint32_t seed,
                       size_t n_parts, size_t n);

    /* Adds up item i's rows in turn, saturating at the limits of int8, and sets labels[i] to the
     * first column with the greatest sum. Its rows are `rows[r * stride + i] & row_mask`, for each
     * r below n_rows. Writes exactly n labels. table: [row_mask + 1][ROW_WIDTH] */
    void (*best_labels)(uint32_t *labels, const int8_t *table, const uint32_t *rows,
                        uint32_t row_mask, size_t stride, size_t n_rows, size_t n);

    /* Fills a row from the hashes of its features, whose weights are table[hash & slot_mask].
     * hashes: [n + KERNEL_BLOCK] */
    weight_total (*look_up)(feature_row *out, feature_memory *met, const int8_t *table,
                            const uint32_t *hashes, uint32_t slot_mask, size_t n);

    /* Shares each distinct feature's weight equally among shares[i + offset], for each item i that
     * has it and each offset. */
    void (*share_weights)(double *shares, const feature_row *row, const int *offsets,
                          size_t n_offsets, size_t n);

    /* columns[c * stride + i] is records[picks[i]][c], for each c below n_columns. Writes up to
     * the next multiple of 8 items. */
    void (*spread_records)(uint32_t *columns, size_t stride, size_t n_columns,
                           const uint32_t (*records)[RECORD_WIDTH], const uint32_t *picks,
                           size_t n);
} kernel_set;

extern const kernel_set plain_kernels, avx2_kernels, avx512_kernels;

/* The sets that this processor can run, fastest first; null after the last. */
const kernel_set *kernel_set_at(size_t index);

/* The fastest set, or the one that the environment variable HLD_KERNELS names. */
hld_status kernels_choose(const kernel_set **out, hld_error *err);

#endif
