#include "pretrained/spacy/layers.h"

#include <math.h>
#include <string.h>

#include "pretrained/dense/lanes.h"

#define LINE_BYTES 64
#define NORM_EPSILON 1e-8f /* Thinc's. */

/* Outputs whose sums stay in registers together. */
#define PANEL 64

float *floats_new(size_t n)
{
    return aligned_alloc(LINE_BYTES, (n * sizeof(float) / LINE_BYTES + 1) * LINE_BYTES);
}

float *floats_copy(const float *values, size_t n)
{
    float *copy = floats_new(n);
    return copy ? memcpy(copy, values, n * sizeof *values) : nullptr;
}

hld_status maxout_read(maxout *layer, float **values, float **bias, const network *net, size_t nth,
                       size_t width, size_t n_in)
{
    const layer_name product = {"maxout", nth}, norm = {"layernorm", nth};
    size_t shape[] = {width, 0, n_in};
    float *gain = nullptr, *shift = nullptr;
    TRY(network_tensor(values, shape, 3, net, product, "W"));
    TRY(network_tensor(bias, shape, 2, net, product, "b"));
    TRY(network_tensor(&gain, shape, 1, net, norm, "G"));
    TRY(network_tensor(&shift, shape, 1, net, norm, "b"));
    if (shape[1] > MAX_PIECES)
        return fail_unsupported(net->folder, "a layer has over %d pieces", MAX_PIECES);
    TRY(separate_pieces(values, net->folder, 1, width, shape[1], n_in));
    TRY(separate_pieces(bias, net->folder, 1, width, shape[1], 1));
    *layer = (maxout){width, shape[1], floats_copy(gain, width), floats_copy(shift, width)};
    return layer->gain && layer->shift ? HLD_OK : fail_memory(net->folder->err);
}

void maxout_free(maxout *layer)
{
    free(layer->gain);
    free(layer->shift);
}

WIDE static void greatest_wide(float *rows, size_t n_rows, size_t n_pieces, size_t width)
{
    for (float *row = rows; n_rows-- > 0; row += n_pieces * width) {
        for (const float *piece = row + width; piece < row + n_pieces * width; piece += width) {
#pragma omp simd
            for (size_t i = 0; i < width; i++)
                row[i] = MAX(row[i], piece[i]);
        }
    }
}

void keep_greatest_piece(float *rows, const maxout *layer, size_t n_rows)
{
    greatest_wide(rows, n_rows, layer->n_pieces, layer->width);
}

WIDE static void normalise_wide(float *out, const float *residual, const float *in, size_t stride,
                                const maxout *layer, size_t n_rows)
{
    const size_t width = layer->width;
    const float *gain = layer->gain, *shift = layer->shift, share = 1 / (float)width;
    for (size_t row = 0; row < n_rows; row++, in += stride, out += width) {
        float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < width; i++)
            sum += in[i];
        float mean = sum * share;
#pragma omp simd reduction(+ : squares)
        for (size_t i = 0; i < width; i++)
            squares += (in[i] - mean) * (in[i] - mean);
        float scale = 1 / sqrtf(squares * share + NORM_EPSILON);
        const float *added = residual ? residual + row * width : nullptr;
#pragma omp simd
        for (size_t i = 0; i < width; i++)
            out[i] = (in[i] - mean) * scale * gain[i] + shift[i] + (added ? added[i] : 0);
    }
}

void normalise_rows(float *out, const float *residual, const float *in, size_t stride,
                    const maxout *layer, size_t n_rows)
{
    normalise_wide(out, residual, in, stride, layer, n_rows);
}

/* Each score and its index become one integer that sorts as they should, so one pass finds both. */
WIDE static size_t best_wide(const float *scores, uint32_t n)
{
    int64_t best = INT64_MIN;
    for (uint32_t i = 0; i < n; i++) {
        int32_t bits;
        memcpy(&bits, &scores[i], sizeof bits);
        int64_t rank = bits < 0 ? bits ^ INT32_MAX : bits;
        int64_t key = (int64_t)((uint64_t)rank << 32 | ~i);
        best = MAX(best, key);
    }
    return ~(uint32_t)best;
}

size_t best_score(const float *scores, size_t n)
{
    return best_wide(scores, (uint32_t)n);
}

/* panels: [n_out / PANEL][1 + n_in][PANEL], each with its bias first. */
bool vector_weights_init(vector_weights *w, const float *values, const float *bias, size_t n_out,
                         size_t n_in)
{
    size_t padded = (n_out + PANEL - 1) / PANEL * PANEL;
    *w = (vector_weights){n_in, padded, floats_new(padded * (1 + n_in))};
    if (!w->panels)
        return false;
    memset(w->panels, 0, padded * (1 + n_in) * sizeof(float));
    for (size_t o = 0; o < n_out; o++) {
        float *column = w->panels + o / PANEL * PANEL * (1 + n_in) + o % PANEL;
        column[0] = bias ? bias[o] : 0;
        for (size_t i = 0; i < n_in; i++)
            column[(1 + i) * PANEL] = values[o * n_in + i];
    }
    return true;
}

WIDE static void multiply_wide(float *restrict out, const vector_weights *w,
                               const float *restrict in)
{
    const float *row = w->panels;
    for (size_t first = 0; first < w->n_out; first += PANEL) {
        float sums[PANEL];
        memcpy(sums, row, sizeof sums);
        row += PANEL;
        for (size_t i = 0; i < w->n_in; i++, row += PANEL) {
            for (size_t o = 0; o < PANEL; o++)
                sums[o] += row[o] * in[i];
        }
        memcpy(out + first, sums, sizeof sums);
    }
}

void vector_multiply(float *out, const vector_weights *w, const float *in)
{
    multiply_wide(out, w, in);
}
