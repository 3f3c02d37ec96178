/* The only user of oneDNN, version 2 or 3: products on the calling thread. */
#ifndef HLD_PRETRAINED_DENSE_PRODUCT_H
#define HLD_PRETRAINED_DENSE_PRODUCT_H

#include "hld.h"
#include "pretrained/dense/tiles.h"

/* Making a kernel takes up to a millisecond, so there are only two, for this many rows. */
#define LARGE_BLOCK 128
#define SMALL_BLOCK 32

typedef enum {
    ONLY_AVX2,
    SUMS_BYTES_EXACTLY, /* In 32 bits. */
    SATURATES_BYTES     /* Pairs of products, at 16 bits. */
} processor_kind;

/* As oneDNN sees it, so that DNNL_MAX_CPU_ISA has its effect. */
processor_kind this_processor(void);

/* out = a b, or with `accumulate` out += a b. One of `b`'s steps is 1.
 * out: [m][n], a: [m][k], b: [k][n] */
hld_status multiply_any(rows out, rows a, strided b, size_t m, size_t n, size_t k, bool accumulate,
                        hld_error *err);

typedef struct packed_matrix packed_matrix;

/* Of int8 if `bytes`, else of floats. values: [n_out][n_in] */
hld_status packed_matrix_new(packed_matrix **out, const void *values, size_t n_out, size_t n_in,
                             bool bytes, hld_error *err);
void packed_matrix_free(packed_matrix *matrix);

typedef struct product_stream product_stream; /* One thread at a time. */

hld_status product_stream_new(product_stream **out, hld_error *err);
void product_stream_free(product_stream *stream);

/* From uint8 to int32, or floats to floats. `n_rows` is LARGE_BLOCK or SMALL_BLOCK.
 * out: [n_rows][n_out], in: [n_rows][n_in] */
hld_status product_run(void *out, product_stream *stream, const packed_matrix *matrix,
                       const void *in, size_t n_rows, hld_error *err);

#endif
