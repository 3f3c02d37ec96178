#include "pretrained/transformer/linear.h"

linear deal_linear(float_dealer *from, size_t n_out, size_t n_in)
{
    float *values = deal(from, n_out * n_in);
    return (linear){n_out, n_in, values, deal(from, n_out), nullptr};
}

layer_norm deal_norm(float_dealer *from, size_t width, float epsilon)
{
    float *gain = deal(from, width);
    return (layer_norm){gain, deal(from, width), width, epsilon};
}

void linear_forward(device *d, float *out, const linear *l, const float *in, size_t n_rows)
{
    if (l->fixed) {
        d->kind->multiply_fixed(d, out, l->fixed, in, n_rows);
        return;
    }
    d->kind->multiply(d, &(product){.out = out,
                                    .a = in,
                                    .b = l->values,
                                    .b_transposed = true,
                                    .bias = l->bias,
                                    .m = n_rows,
                                    .n = l->n_out,
                                    .k = l->n_in});
}

void linear_learn(device *d, const linear *l, size_t to_gradient, const float *dy, const float *in,
                  size_t n_rows)
{
    d->kind->sum_rows(d, l->bias + to_gradient, dy, n_rows, l->n_out);
    d->kind->multiply(d, &(product){.out = l->values + to_gradient,
                                    .accumulate = true,
                                    .a = dy,
                                    .a_transposed = true,
                                    .b = in,
                                    .m = l->n_out,
                                    .n = l->n_in,
                                    .k = n_rows});
}

void linear_back(device *d, float *d_in, bool accumulate, const linear *l, const float *dy,
                 size_t n_rows)
{
    d->kind->multiply(d, &(product){.out = d_in,
                                    .accumulate = accumulate,
                                    .a = dy,
                                    .b = l->values,
                                    .m = n_rows,
                                    .n = l->n_in,
                                    .k = l->n_out});
}

void norm_back(device *d, float *dy, const layer_norm *norm, size_t to_gradient, const float *in,
               size_t n_rows)
{
    d->kind->normalise_back(d, dy, (float *)norm->gain + to_gradient,
                            (float *)norm->bias + to_gradient, in, norm, n_rows);
}
