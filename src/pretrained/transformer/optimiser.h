/* AdamW, over parameters that lie on several devices and have learning rates of their own. */
#ifndef HLD_PRETRAINED_TRANSFORMER_OPTIMISER_H
#define HLD_PRETRAINED_TRANSFORMER_OPTIMISER_H

#include "pretrained/transformer/device.h"

typedef struct {
    device *device;
    float *state; /* [4][n] as in linear.h */
    size_t n;
    double rate;
} parameter_set;

/* The length of the gradient of them all. */
double gradient_length(const parameter_set *sets, size_t n_sets);

/* Takes step number `step`, counted from 1, with the gradient cut to a length of 1 at most and each
 * rate times `pace`. Clears the gradients. */
hld_status take_step(const parameter_set *sets, size_t n_sets, double length, size_t step,
                     double pace, hld_error *err);

/* Rises over the first tenth of the steps, and then falls toward nothing. */
double pace_at(size_t step, size_t n_steps);

#endif
