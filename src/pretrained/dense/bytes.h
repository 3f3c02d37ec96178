/* Vectors as bytes with a scale, and their products, which are exact on every processor. */
#ifndef HLD_PRETRAINED_DENSE_BYTES_H
#define HLD_PRETRAINED_DENSE_BYTES_H

#include <stddef.h>
#include <stdint.h>

/* Of the numbers' absolute values; 0 where that is too small to divide by. vector: [width] */
float greatest_size(const float *vector, size_t width);

/* Rounds to whole steps from -limit to limit, and returns the step. bytes, vector: [width] */
float round_to_bytes(int8_t *bytes, const float *vector, size_t width, int limit);

/* sum += scale * bytes. sum, bytes: [width] */
void add_bytes(float *sum, const int8_t *bytes, float scale, size_t width);

/* For a width under 2^16. out: [n_rows], query: [width], rows: [n_rows][width] */
void byte_products(int32_t *out, const int8_t *query, const int8_t *rows, size_t n_rows,
                   size_t width);

#endif
