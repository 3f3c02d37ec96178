/* One layer of spaCy's MaxoutWindowEncoder: x + norm(maxout(W [x's window] + b)). */
#ifndef HLD_PRETRAINED_SPACY_CONVOLUTION_H
#define HLD_PRETRAINED_SPACY_CONVOLUTION_H

#include "pretrained/spacy/layers.h"

/* Winograd's F(4, 3) gives a tile of 4 outputs from 6 products, where the plain way takes 12. */
#define TILE 4
#define TILE_PRODUCTS 6

typedef struct {
    size_t reach; /* Rows on each side of the window's middle. */
    maxout maxout;
    fixed_matrix *plain;                /* Either this, */
    fixed_matrix *tiled[TILE_PRODUCTS]; /* or these. */
} convolution;

/* Each takes `reach` and `maxout` as set. Tiles need a reach of 1, and are too sensitive to
 * rounding for int8. values: [n_pieces][width][2 * reach + 1][width], bias: [n_pieces][width] */
hld_status convolution_prepare_plain(convolution *c, const float *values, const float *bias,
                                     matrix_precision precision, hld_error *err);
hld_status convolution_prepare_tiled(convolution *c, const float *values, const float *bias,
                                     hld_error *err);
void convolution_free(convolution *c);

/* In floats. */
size_t convolution_scratch_size(const convolution *c, size_t n_out);

/* Row i becomes the result for the window that starts at row i.
 * rows: [n_out + 2 * reach][width], with room for TILE more */
hld_status convolve(float *rows, size_t n_out, const convolution *c, float *scratch, multiplier *m,
                    hld_error *err);

#endif
