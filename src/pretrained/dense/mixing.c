#include "pretrained/dense/mixing.h"

#include <math.h>

#include "pretrained/dense/lanes.h"

#define RADIX ((size_t)8)
#define SPREAD (RADIX * RADIX)

WIDE static void sum_squares(float *restrict sums, const float *restrict values, size_t n_out,
                             size_t n_in)
{
    memset(sums, 0, n_in * sizeof *sums);
    for (size_t o = 0; o < n_out; o++, values += n_in)
        for (size_t i = 0; i < n_in; i++)
            sums[i] += values[i] * values[i];
}

void find_mixing(float *of_inputs, float *of_weights, const float *values, size_t n_out,
                 size_t n_in)
{
    sum_squares(of_inputs, values, n_out, n_in);
    for (size_t i = 0; i < n_in; i++) {
        float size = sqrtf(of_inputs[i]);
        of_weights[i] = size > 0 ? 1 / size : 0;
        of_inputs[i] = n_in % SPREAD == 0 ? size / SPREAD : size;
    }
}

/* Hadamard's transform of eight runs of numbers that lie end to end. */
INLINE void rotate(float *x, size_t run)
{
#pragma omp simd
    for (size_t i = 0; i < run; i++) {
        float *at = x + i;
        float a = at[0] + at[run], b = at[0] - at[run];
        float c = at[2 * run] + at[3 * run], d = at[2 * run] - at[3 * run];
        float e = at[4 * run] + at[5 * run], f = at[4 * run] - at[5 * run];
        float g = at[6 * run] + at[7 * run], h = at[6 * run] - at[7 * run];
        at[0] = (a + c) + (e + g), at[4 * run] = (a + c) - (e + g);
        at[run] = (b + d) + (f + h), at[5 * run] = (b + d) - (f + h);
        at[2 * run] = (a - c) + (e - g), at[6 * run] = (a - c) - (e - g);
        at[3 * run] = (b - d) + (f - h), at[7 * run] = (b - d) - (f - h);
    }
}

WIDE static void mix_row(float *restrict out, const float *restrict row,
                         const float *restrict factors, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = row[i] * factors[i];
    if (n % SPREAD != 0)
        return;
    rotate(out, n / RADIX);
    for (size_t first = 0; first < n; first += SPREAD)
        rotate(out + first, RADIX);
}

void mix(float *out, const float *row, const float *factors, size_t n)
{
    mix_row(out, row, factors, n);
}
