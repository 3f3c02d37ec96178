/* The steps that a network is made of. The passes over a network are written once, against this
 * table, and do not read a device's memory themselves. Rows are tokens. Pointers are to that
 * memory, but for those marked "host". */
#ifndef HLD_PRETRAINED_TRANSFORMER_DEVICE_H
#define HLD_PRETRAINED_TRANSFORMER_DEVICE_H

#include "annotate/prediction.h"
#include "pretrained/dense/matrix.h"
#include "pretrained/transformer/formulas.h"

/* out = a b + bias, or with `accumulate` out += a b. Each matrix is stored as it is, or else
 * transposed. out: [m][n], a: [m][k], b: [k][n], bias: [n] or null */
typedef struct {
    float *out;
    const float *a, *b, *bias;
    size_t m, n, k;
    bool a_transposed, b_transposed, accumulate;
} product;

typedef struct {
    const float *gain, *bias; /* [width] */
    size_t width;
    float epsilon;
} layer_norm;

/* Sequences laid end to end, with no padding. Each token attends to those of its own. */
typedef struct {
    const float *projected;  /* [n_rows][3][width] queries, keys and values */
    const uint32_t *lengths; /* [n_sequences] host */
    size_t n_sequences, n_rows, n_heads, width;
    bool causal;
    dropout drop;

    /* DeBERTa's distances from a key to a query, or null. */
    const float *distances;  /* [n_distances][3][width] projected as tokens are */
    const uint32_t *buckets; /* Host. The row of each distance, which may be negative; ascending. */
    size_t n_distances;
} attention;

/* The scores of the next token at each of some places. */
typedef struct {
    const float *logits, *observed; /* [n_rows][n_ids]; a second model's, or null */
    const uint32_t *ids;            /* [n_rows] host; the tokens that came */
    size_t n_rows, n_ids;
} forecast;

/* One thread's use of a device. Steps return nothing: the first to fail says so here, and results
 * after it mean nothing. */
typedef struct {
    const struct device_kind *kind;
    hld_error failure;
} device;

typedef struct device_kind {
    /* Close it even where this fails. Results do not depend on the number of workers. */
    hld_status (*open)(device **out, size_t n_workers, hld_error *err);
    void (*close)(device *d);

    /* Null when out of memory. */
    float *(*allocate)(size_t n);
    void (*release)(float *memory);

    /* Either side may be the host's. */
    void (*copy)(device *d, float *to, const float *from, size_t n);
    void (*clear)(device *d, float *x, size_t n);

    /* A matrix that will not change, from the host's arrays, as for fixed_matrix_new. */
    void *(*fix)(device *d, const float *values, const float *bias, size_t n_out, size_t n_in,
                 matrix_precision precision);
    void (*unfix)(void *matrix);
    void (*multiply_fixed)(device *d, float *out, const void *matrix, const float *in,
                           size_t n_rows);
    void (*multiply)(device *d, const product *p);

    /* out += table[rows], and table[rows] += x. rows: [n_rows] host */
    void (*gather)(device *d, float *out, const float *table, const uint32_t *rows, size_t n_rows,
                   size_t width);
    void (*scatter)(device *d, float *table, const float *x, const uint32_t *rows, size_t n_rows,
                    size_t width);

    /* out = x + dropout(y), where `x` may be null and `out` may be either. */
    void (*add)(device *d, float *out, const float *x, const float *y, size_t n, dropout drop);

    /* sums += each row. sums: [width] */
    void (*sum_rows)(device *d, float *sums, const float *x, size_t n_rows, size_t width);

    /* Each backward step takes the gradient `dy` of its forward step's result, and turns it into
     * that of the input `x`. The gradients of parameters are added to. `out` may be `x`. */
    void (*normalise)(device *d, float *out, const float *x, const layer_norm *norm, size_t n_rows);
    void (*normalise_back)(device *d, float *dy, float *d_gain, float *d_bias, const float *x,
                           const layer_norm *norm, size_t n_rows);
    void (*activate)(device *d, float *out, const float *x, size_t n, activation kind);
    void (*activate_back)(device *d, float *dy, const float *x, size_t n);

    /* out, dy: [n_rows][width]. The backward step writes both gradients whole. */
    void (*attend)(device *d, float *out, const attention *a);
    void (*attend_back)(device *d, float *d_projected, float *d_distances, const float *dy,
                        const attention *a);

    /* out: [n_rows] host */
    void (*predict)(device *d, prediction *out, const forecast *f);

    double (*sum_squares)(device *d, const float *x, size_t n);

    /* Also clears the gradients. state: [4][n] values, gradients, and their two moments */
    void (*adamw)(device *d, float *state, size_t n, const adamw_step *step);
} device_kind;

extern const device_kind cpu_device;

/* Takes null. */
void device_close(device *d);

/* Whether a step has failed since the last call. */
hld_status device_check(device *d, hld_error *err);

#endif
