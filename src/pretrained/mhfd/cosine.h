/* The cosine of two vectors, forward and backward. It is 0 where either is nothing. */
#ifndef HLD_PRETRAINED_MHFD_COSINE_H
#define HLD_PRETRAINED_MHFD_COSINE_H

#include <math.h>

#include "pretrained/dense/floats.h"

static inline float soft_length(const float *a, size_t n)
{
    return sqrtf(dot(a, a, n) + 1e-8f);
}

static inline float cosine(const float *a, const float *b, size_t n)
{
    return dot(a, b, n) / (soft_length(a, n) * soft_length(b, n));
}

/* Adds to both gradients, given that of the cosine. */
static inline void cosine_back(float *d_a, float *d_b, double d, const float *a, const float *b,
                               size_t n)
{
    float of_a = soft_length(a, n), of_b = soft_length(b, n);
    float across = (float)d / (of_a * of_b), along = across * dot(a, b, n);
    for (size_t i = 0; i < n; i++) {
        d_a[i] += across * b[i] - along / (of_a * of_a) * a[i];
        d_b[i] += across * a[i] - along / (of_b * of_b) * b[i];
    }
}

#endif
