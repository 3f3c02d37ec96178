/* Products with a fixed matrix, on the calling thread. A row's result does not depend on
 * the rows beside it: exactly in int8, and to rounding in fp32. */
#ifndef HLD_PRETRAINED_DENSE_MATRIX_H
#define HLD_PRETRAINED_DENSE_MATRIX_H

#include "hld.h"

typedef enum {
    PRECISION_FP32,
    PRECISION_INT8 /* Weights with a scale for each output; inputs with a range for each row. */
} matrix_precision;

/* From "fp32" or "int8". */
hld_status precision_from_name(matrix_precision *out, const char *name, hld_error *err);

/* Equal on processors whose products are equal. */
int precision_variant(matrix_precision precision);

typedef struct fixed_matrix fixed_matrix; /* Read-only once made; share it freely. */

/* Copies both. values: [n_out][n_in], bias: [n_out] or null */
hld_status fixed_matrix_new(fixed_matrix **out, const float *values, const float *bias,
                            size_t n_out, size_t n_in, matrix_precision precision, hld_error *err);
void fixed_matrix_free(fixed_matrix *w);

typedef struct multiplier multiplier; /* Scratch memory; one thread at a time. */

hld_status multiplier_new(multiplier **out, hld_error *err);
void multiplier_free(multiplier *m);

/* oneDNN takes rows this many at a time, and the rest in blocks of a quarter as many. Calls of
 * no more than that quarter all use one kernel, so their rows are exactly independent in fp32 too.
 */
#define MATRIX_BLOCK 128

/* out = in * transpose(values) + bias. out: [n_rows][n_out], in: [n_rows][n_in] */
hld_status matrix_multiply(float *out, multiplier *m, const fixed_matrix *w, const float *in,
                           size_t n_rows, hld_error *err);

#endif
