#include "pretrained/dense/bytes.h"

#include <math.h>

#include "base/array.h"
#include "pretrained/dense/lanes.h"

INLINE float find_greatest(const float *vector, size_t width)
{
    float most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < width; i++)
        most = MAX(most, fabsf(vector[i]));
    return most > 1e-30f && most < INFINITY ? most : 0;
}

float greatest_size(const float *vector, size_t width)
{
    return find_greatest(vector, width);
}

WIDE static float round_vector(int8_t *restrict bytes, const float *restrict vector, size_t width,
                               float limit)
{
    float most = find_greatest(vector, width);
    float inverse = most > 0 ? limit / most : 0;
    for (size_t i = 0; i < width; i++)
        bytes[i] = (int8_t)round_small(vector[i] * inverse);
    return most / limit;
}

float round_to_bytes(int8_t *bytes, const float *vector, size_t width, int limit)
{
    return round_vector(bytes, vector, width, (float)limit);
}

WIDE static void add_scaled(float *restrict sum, const int8_t *restrict bytes, float scale,
                            size_t width)
{
    for (size_t i = 0; i < width; i++)
        sum[i] += scale * (float)bytes[i];
}

void add_bytes(float *sum, const int8_t *bytes, float scale, size_t width)
{
    add_scaled(sum, bytes, scale, width);
}

/* Four rows at a time share the query's loads. Those past the last repeat it. */
#define ROW_AT(first, r) MIN((first) + (r), n_rows - 1)

/* So many of the query's bytes are widened at once. */
#define WIDENED 1024

/* Any processor multiplies 16-bit numbers and adds pairs of them in one step. */
WIDE static void multiply_in_halves(int32_t *restrict out, const int8_t *query, const int8_t *rows,
                                    size_t n_rows, size_t width)
{
    memset(out, 0, n_rows * sizeof *out);
    for (size_t at = 0, n; at < width; at += n) {
        int16_t wide[WIDENED];
        n = MIN(width - at, WIDENED);
        for (size_t i = 0; i < n; i++)
            wide[i] = (int16_t)query[at + i];
        for (size_t first = 0; first < n_rows; first += 4) {
            const int8_t *row[4];
            for (size_t r = 0; r < 4; r++)
                row[r] = rows + ROW_AT(first, r) * width + at;
            int32_t sums[4] = {};
            for (size_t i = 0; i < n; i++)
                for (size_t r = 0; r < 4; r++)
                    sums[r] += (int16_t)row[r][i] * wide[i];
            for (size_t r = 0; r < 4 && first + r < n_rows; r++)
                out[first + r] += sums[r];
        }
    }
}

#ifdef __x86_64__
/* VNNI multiplies unsigned bytes by signed ones, so the rows are raised by 128, and what that adds
 * is taken off. */
[[gnu::target("avx512vnni,avx512bw,avx512vl")]]
static void multiply_with_vnni(int32_t *restrict out, const int8_t *query, const int8_t *rows,
                               size_t n_rows, size_t width)
{
    int32_t excess = 0;
    for (size_t i = 0; i < width; i++)
        excess += 128 * query[i];
    for (size_t first = 0; first < n_rows; first += 4) {
        const uint8_t *row[4];
        for (size_t r = 0; r < 4; r++)
            row[r] = (const uint8_t *)rows + ROW_AT(first, r) * width;
        int32_t sums[4] = {};
        for (size_t i = 0; i < width; i++)
            for (size_t r = 0; r < 4; r++)
                sums[r] += (uint8_t)(row[r][i] ^ 128) * query[i];
        for (size_t r = 0; r < 4; r++)
            out[ROW_AT(first, r)] = sums[r] - excess;
    }
}
#endif

void byte_products(int32_t *out, const int8_t *query, const int8_t *rows, size_t n_rows,
                   size_t width)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni")) {
        multiply_with_vnni(out, query, rows, n_rows, width);
        return;
    }
#endif
    multiply_in_halves(out, query, rows, n_rows, width);
}
