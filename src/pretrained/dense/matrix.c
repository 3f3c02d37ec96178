#include "pretrained/dense/matrix.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pages.h"
#include "pretrained/dense/bytes.h"
#include "pretrained/dense/lanes.h"
#include "pretrained/dense/mixing.h"
#include "pretrained/dense/panels.h"
#include "pretrained/dense/product.h"

static_assert(MATRIX_BLOCK == LARGE_BLOCK, "callers size their batches by it");

/* The most rows for one pass over panels: a multiple of their tiles' heights. */
#define PANEL_ROWS 252

struct fixed_matrix {
    size_t n_out, n_in;
    size_t row_size; /* `n_in` with any padding. */
    matrix_precision precision;
    bool has_bias;
    panels panels; /* Or, where that is null: */
    packed_matrix *packed;
    output_terms terms; /* One block, from the bias on, which also holds: */
    float *mixing;      /* [n_in] the inputs' factors, for int8 */
};

struct multiplier {
    product_stream *stream;
    ARRAY(char) in, out; /* One block of rows each. */
    ARRAY(char) mixed;   /* One row. */
    row_range ranges[PANEL_ROWS];
};

hld_status precision_from_name(matrix_precision *out, const char *name, hld_error *err)
{
    *out = strcmp(name, "int8") == 0 ? PRECISION_INT8 : PRECISION_FP32;
    if (*out == PRECISION_FP32 && strcmp(name, "fp32") != 0)
        return fail(err, HLD_ERR_ARGUMENT, "--precision takes int8 or fp32, not \"%s\"", name);
    return HLD_OK;
}

int precision_variant(matrix_precision precision)
{
    return precision == PRECISION_FP32 ? 32 : (int)this_processor();
}

WIDE static int32_t round_by_step(int8_t *restrict bytes, const float *restrict row, float step,
                                  size_t n)
{
    float inverse = step > 1e-30f ? 1 / step : 0;
    int32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += bytes[i] = (int8_t)round_small(row[i] * inverse);
    return sum;
}

/* bytes: [row_size] for panels, else [n_out][row_size]; scratch: [2][row_size] zeroed */
static void round_weights(int8_t *bytes, float *scratch, fixed_matrix *w, const float *values)
{
    float *row = scratch, *factors = scratch + w->row_size;
    int limit = this_processor() == SUMS_BYTES_EXACTLY ? INT8_MAX : INT8_MAX / 2;
    find_mixing(w->mixing, factors, values, w->n_out, w->n_in);
    for (size_t o = 0; o < w->n_out; o++) {
        mix(row, values + o * w->n_in, factors, w->n_in);
        w->terms.scales[o] = w->panels.at ? panels_least_step(row, w->row_size)
                                          : greatest_size(row, w->n_in) / (float)limit;
        w->terms.sums[o] =
            w->terms.scales[o] * (float)round_by_step(bytes, row, w->terms.scales[o], w->row_size);
        if (w->panels.at)
            panels_set(&w->panels, o, bytes);
        else
            bytes += w->row_size;
    }
}

static hld_status pack_bytes(fixed_matrix *w, const float *values, hld_error *err)
{
    int8_t *bytes = malloc((w->panels.at ? 1 : w->n_out) * w->row_size);
    float *scratch = calloc(2 * w->row_size, sizeof *scratch);
    hld_status status = bytes && scratch ? HLD_OK : fail_memory(err);
    if (status == HLD_OK)
        round_weights(bytes, scratch, w, values);
    if (status == HLD_OK && !w->panels.at)
        status = packed_matrix_new(&w->packed, bytes, w->n_out, w->n_in, true, err);
    free(bytes);
    free(scratch);
    return status;
}

static hld_status fill_weights(fixed_matrix *w, const float *values, const float *bias,
                               hld_error *err)
{
    size_t padded = round_up(w->n_out, CACHE_LINE / sizeof(float));
    if (!(w->terms.bias = allocate_pages((3 * padded + w->n_in) * sizeof(float))))
        return fail_memory(err);
    memset(w->terms.bias, 0, padded * sizeof(float));
    w->terms.scales = w->terms.bias + padded;
    w->terms.sums = w->terms.scales + padded;
    w->mixing = w->terms.sums + padded;
    if (bias)
        memcpy(w->terms.bias, bias, w->n_out * sizeof *bias);

    bool bytes = w->precision == PRECISION_INT8, in_panels = this_processor() == ONLY_AVX2;
    w->row_size = round_up(w->n_in, bytes && in_panels ? PANEL_BYTES_UNIT : 1);
    if (in_panels && !(w->panels = panels_new(w->n_out, w->row_size, bytes)).at)
        return fail_memory(err);
    if (bytes)
        return pack_bytes(w, values, err);
    if (!in_panels)
        return packed_matrix_new(&w->packed, values, w->n_out, w->n_in, false, err);
    for (size_t o = 0; o < w->n_out; o++)
        panels_set(&w->panels, o, values + o * w->n_in);
    return HLD_OK;
}

hld_status fixed_matrix_new(fixed_matrix **out, const float *values, const float *bias,
                            size_t n_out, size_t n_in, matrix_precision precision, hld_error *err)
{
    if (!(*out = malloc(sizeof **out)))
        return fail_memory(err);
    **out = (fixed_matrix){
        .n_out = n_out, .n_in = n_in, .precision = precision, .has_bias = bias != nullptr};
    hld_status status = fill_weights(*out, values, bias, err);
    if (status != HLD_OK) {
        fixed_matrix_free(*out);
        *out = nullptr;
    }
    return status;
}

void fixed_matrix_free(fixed_matrix *w)
{
    if (!w)
        return;
    packed_matrix_free(w->packed);
    free(w->panels.at);
    free(w->terms.bias);
    free(w);
}

hld_status multiplier_new(multiplier **out, hld_error *err)
{
    if (!(*out = calloc(1, sizeof **out)))
        return fail_memory(err);
    hld_status status = product_stream_new(&(*out)->stream, err);
    if (status != HLD_OK) {
        multiplier_free(*out);
        *out = nullptr;
    }
    return status;
}

void multiplier_free(multiplier *m)
{
    if (!m)
        return;
    product_stream_free(m->stream);
    free(m->in.at);
    free(m->out.at);
    free(m->mixed.at);
    free(m);
}

static void *aligned(char *memory)
{
    return memory + -(uintptr_t)memory % CACHE_LINE;
}

WIDE static row_range round_row(uint8_t *restrict bytes, const float *restrict in, size_t n)
{
    float lows[PARTIALS], highs[PARTIALS];
    EACH_PARTIAL lows[lane] = highs[lane] = in[0];
    size_t at = 0;
    for (; at + PARTIALS <= n; at += PARTIALS)
        EACH_PARTIAL lows[lane] = MIN(lows[lane], in[at + lane]),
                     highs[lane] = MAX(highs[lane], in[at + lane]);
    FOLD(lows, MIN);
    FOLD(highs, MAX);
    float least = lows[0], most = highs[0];
    for (; at < n; at++) {
        least = MIN(least, in[at]);
        most = MAX(most, in[at]);
    }
    float inverse = most > least ? UINT8_MAX / (most - least) : 0;
    for (size_t i = 0; i < n; i++)
        bytes[i] = (uint8_t)round_small((in[i] - least) * inverse);
    return (row_range){least, (most - least) / UINT8_MAX};
}

/* The inputs as the product takes them, and zeros after them up to a block of rows. */
static const void *prepare_rows(multiplier *m, const fixed_matrix *w, const float *in,
                                size_t n_rows, size_t block)
{
    if (w->precision == PRECISION_FP32 && n_rows == block)
        return in;
    uint8_t *bytes = aligned(m->in.at);
    size_t size = w->row_size * (w->precision == PRECISION_FP32 ? sizeof *in : 1);
    memset(bytes + n_rows * size, 0, (block - n_rows) * size);
    if (w->precision == PRECISION_FP32)
        return memcpy(bytes, in, n_rows * size);
    for (size_t row = 0; row < n_rows; row++) {
        mix(aligned(m->mixed.at), in + row * w->n_in, w->mixing, w->n_in);
        m->ranges[row] = round_row(bytes + row * size, aligned(m->mixed.at), w->n_in);
        memset(bytes + row * size + w->n_in, 0, size - w->n_in);
    }
    return bytes;
}

/* For `n` outputs from `first` on. The sums may lie in `out` already. */
WIDE static void add_bias(float *out, rows sums, const fixed_matrix *w, size_t first, size_t n,
                          size_t n_rows)
{
    const float *bias = w->terms.bias + first;
    for (size_t row = 0; row < n_rows; row++) {
        float *to = out + row * w->n_out + first;
#pragma omp simd
        for (size_t o = 0; o < n; o++)
            to[o] = sums.at[row * sums.step + o] + bias[o];
    }
}

WIDE static void unround_rows(float *out, const int32_t *sums, const row_range *ranges,
                              const fixed_matrix *w, size_t n_rows)
{
    for (size_t row = 0, n = w->n_out; row < n_rows; row++)
        unround(out + row * n, sums + row * n, ranges[row], w->terms, 0, n);
}

static void multiply_by_panels(float *out, multiplier *m, const fixed_matrix *w, const float *in,
                               size_t n_rows)
{
    const void *inputs = prepare_rows(m, w, in, n_rows, n_rows);
    if (w->precision == PRECISION_INT8) {
        panels_multiply_bytes(out, &w->panels, w->terms, inputs, m->ranges, n_rows);
        return;
    }
    rows sums = {aligned(m->out.at), PANEL_OUTPUTS};
    for (size_t first = 0; first < w->n_out; first += PANEL_OUTPUTS) {
        panels_multiply_floats(sums.at, &w->panels, inputs, n_rows, first);
        add_bias(out, sums, w, first, MIN(PANEL_OUTPUTS, w->n_out - first), n_rows);
    }
}

static hld_status multiply_block(float *out, multiplier *m, const fixed_matrix *w, const float *in,
                                 size_t n_rows, size_t block, hld_error *err)
{
    void *sums = w->precision == PRECISION_FP32 && n_rows == block ? out : aligned(m->out.at);
    TRY(product_run(sums, m->stream, w->packed, prepare_rows(m, w, in, n_rows, block), block, err));
    if (w->precision == PRECISION_INT8)
        unround_rows(out, sums, m->ranges, w, n_rows);
    else if (w->has_bias || sums != out)
        add_bias(out, (rows){sums, w->n_out}, w, 0, w->n_out, n_rows);
    return HLD_OK;
}

static bool make_room(multiplier *m, const fixed_matrix *w)
{
    size_t n_sums = w->panels.at ? PANEL_ROWS * PANEL_OUTPUTS : LARGE_BLOCK * w->n_out;
    return array_reserve(&m->in, LARGE_BLOCK * w->row_size * sizeof(float) + CACHE_LINE) &&
           array_reserve(&m->out, n_sums * sizeof(float) + CACHE_LINE) &&
           array_reserve(&m->mixed, w->n_in * sizeof(float) + CACHE_LINE);
}

hld_status matrix_multiply(float *out, multiplier *m, const fixed_matrix *w, const float *in,
                           size_t n_rows, hld_error *err)
{
    if (!make_room(m, w))
        return fail_memory(err);
    for (size_t n; n_rows > 0; n_rows -= n, out += n * w->n_out, in += n * w->n_in) {
        if (w->panels.at) {
            /* A pass costs the time to read the panels, so none is left with few rows. */
            n = n_rows <= PANEL_ROWS ? n_rows : MIN(round_up(n_rows / 2, 6), PANEL_ROWS);
            multiply_by_panels(out, m, w, in, n);
        } else {
            size_t block = n_rows > LARGE_BLOCK - SMALL_BLOCK ? LARGE_BLOCK : SMALL_BLOCK;
            n = MIN(block, n_rows);
            TRY(multiply_block(out, m, w, in, n, block, err));
        }
    }
    return HLD_OK;
}
