/* The arithmetic that the parts of the network share. */
#ifndef HLD_PRETRAINED_SPACY_LAYERS_H
#define HLD_PRETRAINED_SPACY_LAYERS_H

#include "pretrained/dense/matrix.h"
#include "pretrained/spacy/network.h"

/* Many times what any published pipeline has. They bound the memory that a folder can ask for. */
#define MAX_WIDTH 1024
#define MAX_PIECES 8

/* Not cleared, and aligned for the widest vectors. Null when out of memory; else for free(). */
float *floats_new(size_t n);
float *floats_copy(const float *values, size_t n);

/* What follows a product in spaCy's maxout layers: the greatest of a few pieces, then a layer
 * normalisation. */
typedef struct {
    size_t width, n_pieces;
    float *gain, *shift; /* [width] */
} maxout;

/* Also gives the product's tensors, as network_tensor does.
 * values: [n_pieces][width][n_in], bias: [n_pieces][width] */
hld_status maxout_read(maxout *layer, float **values, float **bias, const network *net, size_t nth,
                       size_t width, size_t n_in);
void maxout_free(maxout *layer);

/* Overwrites the first piece of each row with the greatest. rows: [n_rows][n_pieces][width] */
void keep_greatest_piece(float *rows, const maxout *layer, size_t n_rows);

/* out = residual + the normalised row. `residual` may be null, or lie after `out` in one array.
 * out, residual: [n_rows][width], in: [n_rows][stride] */
void normalise_rows(float *out, const float *residual, const float *in, size_t stride,
                    const maxout *layer, size_t n_rows);

/* The index of the first of the greatest; less than `n` even among NaNs. */
size_t best_score(const float *scores, size_t n);

/* A matrix for products with one vector at a time, which are too small for oneDNN. */
typedef struct {
    size_t n_in, n_out; /* `n_out` is rounded up. */
    float *panels;
} vector_weights;

/* False when out of memory. Free `panels`. values: [n_out][n_in], bias: [n_out] or null */
bool vector_weights_init(vector_weights *w, const float *values, const float *bias, size_t n_out,
                         size_t n_in);

/* out: [w->n_out], in: [w->n_in] */
void vector_multiply(float *out, const vector_weights *w, const float *in);

#endif
