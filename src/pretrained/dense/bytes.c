#include "pretrained/dense/bytes.h"

#include <math.h>

#include "base/array.h"
#include "pretrained/dense/lanes.h"

WIDE static float round_vector(int8_t *restrict bytes, const float *restrict vector, size_t width,
                               float limit)
{
    float most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < width; i++)
        most = MAX(most, fabsf(vector[i]));
    if (!(most > 1e-30f && most < INFINITY))
        most = 0;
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

/* Processors multiply unsigned bytes by signed ones, so the rows are raised by 128, and what that
 * adds is taken off. Four rows at a time share the query's loads. */
INLINE void multiply_rows(int32_t *restrict out, const int8_t *query, const int8_t *rows,
                          size_t n_rows, size_t width)
{
    int32_t excess = 0;
    for (size_t i = 0; i < width; i++)
        excess += 128 * query[i];
    for (size_t first = 0; first < n_rows; first += 4) {
        const uint8_t *row[4];
        for (size_t r = 0; r < 4; r++)
            row[r] = (const uint8_t *)rows + MIN(first + r, n_rows - 1) * width;
        int32_t sums[4] = {0};
        for (size_t i = 0; i < width; i++)
            for (size_t r = 0; r < 4; r++)
                sums[r] += (uint8_t)(row[r][i] ^ 128) * query[i];
        for (size_t r = 0; r < 4; r++)
            out[MIN(first + r, n_rows - 1)] = sums[r] - excess;
    }
}

WIDE static void multiply_in_halves(int32_t *out, const int8_t *query, const int8_t *rows,
                                    size_t n_rows, size_t width)
{
    multiply_rows(out, query, rows, n_rows, width);
}

#ifdef __x86_64__
__attribute__((target("avx512vnni,avx512bw,avx512vl"))) static void
multiply_with_vnni(int32_t *out, const int8_t *query, const int8_t *rows, size_t n_rows,
                   size_t width)
{
    multiply_rows(out, query, rows, n_rows, width);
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
