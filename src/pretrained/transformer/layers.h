/* The processor's form of the steps in device.h that go row by row. Each is as described there. */
#ifndef HLD_PRETRAINED_TRANSFORMER_LAYERS_H
#define HLD_PRETRAINED_TRANSFORMER_LAYERS_H

#include "pretrained/transformer/device.h"

void cpu_gather(device *, float *out, const float *table, const uint32_t *rows, size_t n_rows,
                size_t width);
void cpu_scatter(device *, float *table, const float *x, const uint32_t *rows, size_t n_rows,
                 size_t width);
void cpu_add(device *, float *out, const float *x, const float *y, size_t n, dropout drop);
void cpu_sum_rows(device *, float *sums, const float *x, size_t n_rows, size_t width);
void cpu_normalise(device *, float *out, const float *x, const layer_norm *norm, size_t n_rows);
void cpu_normalise_back(device *, float *dy, float *d_gain, float *d_bias, const float *x,
                        const layer_norm *norm, size_t n_rows);
void cpu_predict(device *, prediction *out, const forecast *f);
double cpu_sum_squares(device *, const float *x, size_t n);

/* These take part of an array, so that workers can share one. */
void activate_run(float *out, const float *x, size_t n, activation kind);
void activate_run_back(float *dy, const float *x, size_t n);
void adamw_run(float *state, size_t n, size_t first, size_t end, adamw_step step);

#endif
