/* The reference kernels, for any 64-bit processor. */
#include "base/hash.h"
#include "kernels/loops.h"

static void mark_alphanumerics(uint64_t *bits, const char *text, size_t n)
{
    for (size_t block = 0; block * 64 < n; block++) {
        uint64_t marks = 0;
        for (size_t i = 0; i < 64; i++) {
            unsigned c = (unsigned char)text[block * 64 + i];
            marks |= (uint64_t)((c - '0' < 10) | ((c | 0x20) - 'a' < 26)) << i;
        }
        bits[block] = marks;
    }
}

static void hash_parts(uint32_t *hashes, const uint32_t *const *parts, uint32_t seed,
                       size_t n_parts, size_t n)
{
    for (size_t i = 0; i < n; i++)
        hashes[i] = seed;
    for (size_t p = 0; p < n_parts; p++)
        for (size_t i = 0; i < n; i++)
            hashes[i] = hash_mix(hashes[i], parts[p][i]);
}

static int8_t add_saturating(int8_t a, int8_t b)
{
    int16_t sum = (int16_t)(a + b);
    sum = (int16_t)(sum > INT8_MAX ? INT8_MAX : sum);
    return (int8_t)(sum < INT8_MIN ? INT8_MIN : sum);
}

static void best_labels(uint32_t *labels, const int8_t *table, const uint32_t *rows,
                        uint32_t row_mask, size_t stride, size_t n_rows, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        int8_t sums[ROW_WIDTH] = {};
        for (size_t r = 0; r < n_rows; r++) {
            const int8_t *row = label_row(table, rows[r * stride + i], row_mask);
            for (size_t column = 0; column < ROW_WIDTH; column++)
                sums[column] = add_saturating(sums[column], row[column]);
        }
        /* With the column in its low bits, one maximum finds both the sum and its first place. */
        int32_t best = INT32_MIN;
        for (int32_t column = 0; column < ROW_WIDTH; column++) {
            int32_t ranked = sums[column] * ROW_WIDTH + (ROW_WIDTH - 1 - column);
            best = ranked > best ? ranked : best;
        }
        labels[i] = ROW_WIDTH - 1 - (uint32_t)best % ROW_WIDTH;
    }
}

static void spread_records(uint32_t *columns, size_t stride, size_t n_columns,
                           const uint32_t (*records)[RECORD_WIDTH], const uint32_t *picks, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t c = 0; c < n_columns; c++)
            columns[c * stride + i] = records[picks[i]][c];
}

const kernel_set plain_kernels = KERNELS_NAMED("plain");
