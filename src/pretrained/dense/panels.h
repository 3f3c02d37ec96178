/* Products on processors that have AVX2 and nothing later. There oneDNN packs a fixed matrix again
 * at each call, takes more instructions to widen sums of bytes, and for some shapes of floats
 * chooses a kernel of half the speed. */
#ifndef HLD_PRETRAINED_DENSE_PANELS_H
#define HLD_PRETRAINED_DENSE_PANELS_H

#include <stddef.h>
#include <stdint.h>

#include "pretrained/dense/tiles.h"
#include "pretrained/dense/unrounding.h"

/* Products of floats come this many outputs at a time, so that they stay in the core's own cache.
 */
#define PANEL_OUTPUTS ((size_t)256)

/* Inputs at a time, so that their part of a panel of floats stays in the core's own cache. */
#define FLOAT_DEPTH ((size_t)768)
#define PANEL_SCRATCH (PANEL_OUTPUTS * FLOAT_DEPTH)

/* Rows of bytes are padded with zeros to a multiple of this. */
#define PANEL_BYTES_UNIT ((size_t)8)

typedef struct {
    void *at; /* Null when out of memory; for `free`. */
    size_t n_out, n_in;
    bool bytes;
} panels;

/* Of int8 if `bytes`, else of floats. */
panels panels_new(size_t n_out, size_t n_in, bool bytes);

/* Sets one output's weights. values: [n_in] */
void panels_set(panels *p, size_t output, const void *values);

/* The least step to which those weights may be rounded, for no sum to saturate. values: [n_in] */
float panels_least_step(const float *values, size_t n_in);

/* For the outputs from `first` on. out: [n_rows][PANEL_OUTPUTS], in: [n_rows][n_in] */
void panels_multiply_floats(float *out, const panels *p, const float *in, size_t n_rows,
                            size_t first);

/* out: [n_rows][n_out], in: [n_rows][n_in], ranges: [n_rows] */
void panels_multiply_bytes(float *out, const panels *p, output_terms terms, const uint8_t *in,
                           const row_range *ranges, size_t n_rows);

/* As multiply_any, for a matrix `b` that is packed as it is used, and `n` a multiple of
 * TILE_COLUMNS. scratch: [PANEL_SCRATCH] */
void pack_and_multiply(rows out, rows a, strided b, size_t m, size_t n, size_t k, bool accumulate,
                       float *scratch);

#endif
