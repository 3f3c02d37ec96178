#include "pretrained/spacy/convolution.h"

#include <string.h>

#include "pretrained/dense/lanes.h"

/* The product that every output of a tile takes once, and so carries the bias. */
#define BIAS_PRODUCT 1

static size_t window_size(const convolution *c)
{
    return (2 * c->reach + 1) * c->maxout.width;
}

static size_t product_size(const convolution *c)
{
    return c->maxout.n_pieces * c->maxout.width;
}

hld_status convolution_prepare_plain(convolution *c, const float *values, const float *bias,
                                     matrix_precision precision, hld_error *err)
{
    return fixed_matrix_new(&c->plain, values, bias, product_size(c), window_size(c), precision,
                            err);
}

/* The three transforms here and below are those of Lavin and Gray, "Fast Algorithms for
 * Convolutional Neural Networks" (2016), from the points 0, 1, -1, 2, -2 and infinity. */
hld_status convolution_prepare_tiled(convolution *c, const float *values, const float *bias,
                                     hld_error *err)
{
    static const double in_24ths[TILE_PRODUCTS][3] = {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4},
                                                      {1, 2, 4}, {1, -2, 4},   {0, 0, 24}};
    size_t width = c->maxout.width, n_out = product_size(c);
    float *mixed = floats_new(n_out * width);
    hld_status status = mixed ? HLD_OK : fail_memory(err);
    for (size_t p = 0; p < TILE_PRODUCTS && status == HLD_OK; p++) {
        const double *g = in_24ths[p];
        for (size_t o = 0; o < n_out; o++) {
            const float *w = values + o * 3 * width;
            for (size_t i = 0; i < width; i++)
                mixed[o * width + i] =
                    (float)((g[0] * w[i] + g[1] * w[width + i] + g[2] * w[2 * width + i]) / 24);
        }
        status = fixed_matrix_new(&c->tiled[p], mixed, p == BIAS_PRODUCT ? bias : nullptr, n_out,
                                  width, PRECISION_FP32, err);
    }
    free(mixed);
    return status;
}

void convolution_free(convolution *c)
{
    maxout_free(&c->maxout);
    fixed_matrix_free(c->plain);
    for (size_t p = 0; p < TILE_PRODUCTS; p++)
        fixed_matrix_free(c->tiled[p]);
}

static size_t count_tiles(size_t n_out)
{
    return (n_out + TILE - 1) / TILE;
}

size_t convolution_scratch_size(const convolution *c, size_t n_out)
{
    if (c->plain)
        return MATRIX_BLOCK * (window_size(c) + product_size(c));
    return TILE_PRODUCTS * count_tiles(n_out) * (c->maxout.width + product_size(c));
}

static hld_status convolve_plain(float *rows, size_t n_out, const convolution *c, float *scratch,
                                 multiplier *m, hld_error *err)
{
    size_t width = c->maxout.width, n_in = window_size(c);
    float *windows = scratch, *products = scratch + MATRIX_BLOCK * n_in;
    for (size_t first = 0; first < n_out; first += MATRIX_BLOCK, rows += MATRIX_BLOCK * width) {
        size_t n = MIN(n_out - first, MATRIX_BLOCK);
        for (size_t i = 0; i < n; i++)
            memcpy(windows + i * n_in, rows + i * width, n_in * sizeof *rows);
        TRY(matrix_multiply(products, m, c->plain, windows, n, err));
        keep_greatest_piece(products, &c->maxout, n);
        normalise_rows(rows, rows + c->reach * width, products, product_size(c), &c->maxout, n);
    }
    return HLD_OK;
}

/* out: [TILE_PRODUCTS][n_tiles][width], x: [n_tiles * TILE + 2][width] */
WIDE static void transform_inputs(float *out, const float *x, size_t n_tiles, size_t width)
{
    size_t step = n_tiles * width;
    for (size_t tile = 0; tile < n_tiles; tile++, x += TILE * width, out += width) {
#pragma omp simd
        for (size_t i = 0; i < width; i++) {
            float x0 = x[i], x1 = x[width + i], x2 = x[2 * width + i], x3 = x[3 * width + i];
            float x4 = x[4 * width + i], x5 = x[5 * width + i];
            out[i] = 4 * x0 - 5 * x2 + x4;
            out[step + i] = (x4 - 4 * x2) + (x3 - 4 * x1);
            out[2 * step + i] = (x4 - 4 * x2) - (x3 - 4 * x1);
            out[3 * step + i] = (x4 - x2) + 2 * (x3 - x1);
            out[4 * step + i] = (x4 - x2) - 2 * (x3 - x1);
            out[5 * step + i] = 4 * x1 - 5 * x3 + x5;
        }
    }
}

/* One piece of one tile. out: [TILE][width], m: [TILE_PRODUCTS] rows of `width`, `step` apart */
INLINE void transform_piece(float *out, const float *m, size_t step, size_t width, bool is_first)
{
#pragma omp simd
    for (size_t i = 0; i < width; i++) {
        float sum1 = m[step + i] + m[2 * step + i], gap1 = m[step + i] - m[2 * step + i];
        float sum2 = m[3 * step + i] + m[4 * step + i], gap2 = m[3 * step + i] - m[4 * step + i];
        float y0 = m[i] + sum1 + sum2, y1 = gap1 + 2 * gap2;
        float y2 = sum1 + 4 * sum2, y3 = gap1 + 8 * gap2 + m[5 * step + i];
        out[i] = is_first ? y0 : MAX(out[i], y0);
        out[width + i] = is_first ? y1 : MAX(out[width + i], y1);
        out[2 * width + i] = is_first ? y2 : MAX(out[2 * width + i], y2);
        out[3 * width + i] = is_first ? y3 : MAX(out[3 * width + i], y3);
    }
}

/* Keeps the greatest piece.
 * out: [n_tiles * TILE][width], products: [TILE_PRODUCTS][n_tiles][n_pieces][width] */
WIDE static void transform_outputs(float *out, const float *products, size_t n_tiles,
                                   size_t n_pieces, size_t width)
{
    size_t step = n_tiles * n_pieces * width;
    for (size_t tile = 0; tile < n_tiles; tile++, out += TILE * width) {
        transform_piece(out, products, step, width, true);
        products += width;
        for (size_t piece = 1; piece < n_pieces; piece++, products += width)
            transform_piece(out, products, step, width, false);
    }
}

static hld_status convolve_tiled(float *rows, size_t n_out, const convolution *c, float *scratch,
                                 multiplier *m, hld_error *err)
{
    size_t width = c->maxout.width, n_tiles = count_tiles(n_out);
    float *inputs = scratch, *products = scratch + TILE_PRODUCTS * n_tiles * width;
    /* The rows that fill the last tile cancel out, but not their rounding errors. */
    memset(rows + (n_out + 2) * width, 0, (n_tiles * TILE - n_out) * width * sizeof *rows);
    transform_inputs(inputs, rows, n_tiles, width);
    for (size_t p = 0; p < TILE_PRODUCTS; p++)
        TRY(matrix_multiply(products + p * n_tiles * product_size(c), m, c->tiled[p],
                            inputs + p * n_tiles * width, n_tiles, err));
    transform_outputs(inputs, products, n_tiles, c->maxout.n_pieces, width);
    normalise_rows(rows, rows + width, inputs, width, &c->maxout, n_out);
    return HLD_OK;
}

hld_status convolve(float *rows, size_t n_out, const convolution *c, float *scratch, multiplier *m,
                    hld_error *err)
{
    return (c->plain ? convolve_plain : convolve_tiled)(rows, n_out, c, scratch, m, err);
}
