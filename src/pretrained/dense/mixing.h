/* Trained transformers have a few inputs and weights that are a hundred times the rest, and bytes
 * that spanned those would round the rest to nothing. So before they are rounded, each input is
 * scaled by the size of its weights, the weights by the inverse, and both are turned by one
 * Hadamard rotation, which spreads each number over 64 and leaves their products as they were. */
#ifndef HLD_PRETRAINED_DENSE_MIXING_H
#define HLD_PRETRAINED_DENSE_MIXING_H

#include <stddef.h>

/* The factors for `mix`. Where `n_in` is no multiple of 64, nothing will be rotated.
 * of_inputs, of_weights: [n_in], values: [n_out][n_in] */
void find_mixing(float *of_inputs, float *of_weights, const float *values, size_t n_out,
                 size_t n_in);

/* out, row, factors: [n] */
void mix(float *out, const float *row, const float *factors, size_t n);

#endif
