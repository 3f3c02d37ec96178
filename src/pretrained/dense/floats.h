/* Plain vectors of floats. */
#ifndef HLD_PRETRAINED_DENSE_FLOATS_H
#define HLD_PRETRAINED_DENSE_FLOATS_H

#include <string.h>

#include "base/array.h"

typedef ARRAY(float) float_list;

/* False when out of memory. */
static inline bool resize_to_zeros(float_list *list, size_t n)
{
    if (!array_reserve(list, n + 1))
        return false;
    memset(list->at, 0, (list->n = n) * sizeof *list->at);
    return true;
}

static inline float dot(const float *a, const float *b, size_t n)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
