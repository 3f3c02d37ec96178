/* From the sums of a product of bytes back to floats. */
#ifndef HLD_PRETRAINED_DENSE_UNROUNDING_H
#define HLD_PRETRAINED_DENSE_UNROUNDING_H

#include "pretrained/dense/lanes.h"

/* A row's inputs are `least` + `step` * their bytes. */
typedef struct {
    float least, step;
} row_range;

/* Each is [n_out]. */
typedef struct {
    float *bias;
    float *scales; /* What one step of an output's weights stands for. */
    float *sums;   /* Of an output's weights, as rounded. */
} output_terms;

/* Of one row, for `n` outputs from `first` on. out, sums: [n] */
INLINE void unround(float *restrict out, const int32_t *restrict sums, row_range range,
                    output_terms terms, size_t first, size_t n)
{
#pragma omp simd
    for (size_t o = 0; o < n; o++)
        out[o] = (float)sums[o] * (range.step * terms.scales[first + o]) +
                 (range.least * terms.sums[first + o] + terms.bias[first + o]);
}

#endif
