/* Layers with parameters, forward and backward, on any device.
 *
 * Parameters that are being tuned lie in an array [4][n] of values, gradients and AdamW's moments,
 * so each one's gradient is `n` floats on from it. */
#ifndef HLD_PRETRAINED_TRANSFORMER_LINEAR_H
#define HLD_PRETRAINED_TRANSFORMER_LINEAR_H

#include "pretrained/transformer/device.h"

/* Deals out the floats of an array in turn. With `at` null it only counts them. */
typedef struct {
    float *at;
    size_t n;
} float_dealer;

static inline float *deal(float_dealer *from, size_t count)
{
    from->n += count;
    return from->at ? from->at + from->n - count : nullptr;
}

typedef struct {
    size_t n_out, n_in;
    float *values, *bias; /* [n_out][n_in], [n_out] */
    void *fixed;          /* Unless null, the device's own form of both, which is used instead. */
} linear;

linear deal_linear(float_dealer *from, size_t n_out, size_t n_in);
layer_norm deal_norm(float_dealer *from, size_t width, float epsilon);

/* out: [n_rows][n_out], in: [n_rows][n_in] */
void linear_forward(device *d, float *out, const linear *l, const float *in, size_t n_rows);

/* Adds to the parameters' gradients, which are `to_gradient` floats on from them. */
void linear_learn(device *d, const linear *l, size_t to_gradient, const float *dy, const float *in,
                  size_t n_rows);

/* Sets the input's gradient, or with `accumulate` adds to it. */
void linear_back(device *d, float *d_in, bool accumulate, const linear *l, const float *dy,
                 size_t n_rows);

/* Both at once: turns `dy` into the gradient of `in`. */
void norm_back(device *d, float *dy, const layer_norm *norm, size_t to_gradient, const float *in,
               size_t n_rows);

#endif
