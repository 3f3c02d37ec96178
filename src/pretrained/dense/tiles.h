/* Products of matrices that are too small to be worth a library's call, or are packed already. */
#ifndef HLD_PRETRAINED_DENSE_TILES_H
#define HLD_PRETRAINED_DENSE_TILES_H

#include <stddef.h>

#define TILE_COLUMNS ((size_t)16)

/* Rows that start `step` floats apart. */
typedef struct {
    float *at;
    size_t step;
} rows;

/* Element (i, j) is at[i * row_step + j * column_step]. */
typedef struct {
    const float *at;
    size_t row_step, column_step;
} strided;

static inline strided as_it_is(rows r)
{
    return (strided){r.at, r.step, 1};
}

static inline strided transposed(rows r)
{
    return (strided){r.at, 1, r.step};
}

/* out = a b, or with `accumulate` out += a b. The rows of `out` and `b` are taken up to the next
 * multiple of TILE_COLUMNS. out: [m][n], a: [m][k], b: [k][n] */
void multiply_tiles(rows out, strided a, rows b, size_t m, size_t n, size_t k, bool accumulate);

/* out: [n][m], from: [m][n] */
void transpose(rows out, rows from, size_t m, size_t n);

#endif
