/* The only user of oneDNN, version 2 or 3: a packed matrix, multiplied by blocks of rows. */
#ifndef HLD_PRETRAINED_DENSE_PRODUCT_H
#define HLD_PRETRAINED_DENSE_PRODUCT_H

#include "hld.h"

/* Making a kernel takes up to a millisecond, so there are only two, for this many rows. */
#define LARGE_BLOCK 128
#define SMALL_BLOCK 32

/* Whether products of bytes are summed in 32 bits. If not, pairs of them saturate at 16. */
bool sums_bytes_exactly(void);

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
