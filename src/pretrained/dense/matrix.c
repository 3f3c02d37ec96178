#include "pretrained/dense/matrix.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "pretrained/dense/bytes.h"
#include "pretrained/dense/lanes.h"
#include "pretrained/dense/product.h"

static_assert(MATRIX_BLOCK == LARGE_BLOCK, "callers size their batches by it");

#define LINE 64

struct weights {
    size_t n_out, n_in;
    matrix_precision precision;
    bool has_bias;
    packed_matrix *packed;
    float *bias;   /* [n_out], and after it in the same block, for int8: */
    float *scales; /* [n_out] what one step of an output's weights stands for */
    float *sums;   /* [n_out] of an output's weights, as rounded */
};

/* A row's inputs are `least` + `step` * their bytes. */
typedef struct {
    float least, step;
} row_range;

struct multiplier {
    product_stream *stream;
    ARRAY(char) in, out, between; /* One block of rows each. */
    row_range ranges[LARGE_BLOCK];
};

hld_status precision_from_name(matrix_precision *out, const char *name, hld_error *err)
{
    *out = strcmp(name, "int8") == 0 ? PRECISION_INT8 : PRECISION_FP32;
    if (*out == PRECISION_FP32 && strcmp(name, "fp32") != 0)
        return fail(err, HLD_ERR_ARGUMENT, "--precision takes int8 or fp32, not \"%s\"", name);
    return HLD_OK;
}

int precision_bits(matrix_precision precision)
{
    return precision == PRECISION_FP32 ? 32 : sums_bytes_exactly() ? 8 : 7;
}

static void round_weights(int8_t *bytes, weights *w, const float *values, int limit)
{
    for (size_t o = 0; o < w->n_out; o++, values += w->n_in, bytes += w->n_in) {
        int32_t sum = 0;
        w->scales[o] = round_to_bytes(bytes, values, w->n_in, limit);
        for (size_t i = 0; i < w->n_in; i++)
            sum += bytes[i];
        w->sums[o] = w->scales[o] * (float)sum;
    }
}

static hld_status fill_weights(weights *w, const float *values, const float *bias, hld_error *err)
{
    size_t in_line = LINE / sizeof(float), padded = (w->n_out + in_line - 1) / in_line * in_line;
    if (!(w->bias = aligned_alloc(LINE, 3 * padded * sizeof(float))))
        return fail_memory(err);
    memset(w->bias, 0, 3 * padded * sizeof(float));
    w->scales = w->bias + padded;
    w->sums = w->scales + padded;
    if (bias)
        memcpy(w->bias, bias, w->n_out * sizeof *bias);
    if (w->precision == PRECISION_FP32)
        return packed_matrix_new(&w->packed, values, w->n_out, w->n_in, false, err);

    int8_t *bytes = malloc(w->n_out * w->n_in);
    if (!bytes)
        return fail_memory(err);
    round_weights(bytes, w, values, (1 << (precision_bits(w->precision) - 1)) - 1);
    hld_status status = packed_matrix_new(&w->packed, bytes, w->n_out, w->n_in, true, err);
    free(bytes);
    return status;
}

hld_status weights_new(weights **out, const float *values, const float *bias, size_t n_out,
                       size_t n_in, matrix_precision precision, hld_error *err)
{
    if (!(*out = malloc(sizeof **out)))
        return fail_memory(err);
    **out = (weights){
        .n_out = n_out, .n_in = n_in, .precision = precision, .has_bias = bias != nullptr};
    hld_status status = fill_weights(*out, values, bias, err);
    if (status != HLD_OK) {
        weights_free(*out);
        *out = nullptr;
    }
    return status;
}

void weights_free(weights *w)
{
    if (!w)
        return;
    packed_matrix_free(w->packed);
    free(w->bias);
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
    free(m->between.at);
    free(m);
}

WIDE static void round_rows(uint8_t *restrict bytes, row_range *restrict ranges,
                            const float *restrict in, size_t n_rows, size_t n_in)
{
    for (size_t row = 0; row < n_rows; row++, in += n_in, bytes += n_in) {
        float lows[PARTIALS], highs[PARTIALS];
        EACH_PARTIAL lows[lane] = highs[lane] = in[0];
        size_t at = 0;
        for (; at + PARTIALS <= n_in; at += PARTIALS)
            EACH_PARTIAL lows[lane] = MIN(lows[lane], in[at + lane]),
                         highs[lane] = MAX(highs[lane], in[at + lane]);
        FOLD(lows, MIN);
        FOLD(highs, MAX);
        float least = lows[0], most = highs[0];
        for (; at < n_in; at++) {
            least = MIN(least, in[at]);
            most = MAX(most, in[at]);
        }
        float inverse = most > least ? UINT8_MAX / (most - least) : 0;
        for (size_t i = 0; i < n_in; i++)
            bytes[i] = (uint8_t)round_small((in[i] - least) * inverse);
        ranges[row] = (row_range){least, (most - least) / UINT8_MAX};
    }
}

WIDE static void restore_rows(float *restrict out, const int32_t *restrict sums,
                              const row_range *ranges, const weights *w, size_t n_rows)
{
    size_t n_out = w->n_out;
    const float *scales = w->scales, *weight_sums = w->sums, *bias = w->bias;
    for (size_t row = 0; row < n_rows; row++, out += n_out, sums += n_out) {
        row_range range = ranges[row];
        for (size_t o = 0; o < n_out; o++)
            out[o] = (float)sums[o] * (range.step * scales[o]) +
                     (range.least * weight_sums[o] + bias[o]);
    }
}

/* `sums` may be `out`. */
WIDE static void add_bias(float *out, const float *sums, const weights *w, size_t n_rows)
{
    size_t n_out = w->n_out;
    const float *bias = w->bias;
    for (size_t row = 0; row < n_rows; row++, out += n_out, sums += n_out)
#pragma omp simd
        for (size_t o = 0; o < n_out; o++)
            out[o] = sums[o] + bias[o];
}

static void *aligned(char *memory)
{
    return memory + -(uintptr_t)memory % LINE;
}

/* From the multiplier's own `in` to its `out`. */
static hld_status multiply_bytes(multiplier *m, const weights *w, size_t n_rows, size_t block,
                                 hld_error *err)
{
    uint8_t *bytes = aligned(m->in.at);
    memset(bytes + n_rows * w->n_in, 0, (block - n_rows) * w->n_in);
    return product_run(aligned(m->out.at), m->stream, w->packed, bytes, block, err);
}

static hld_status multiply_block(float *out, multiplier *m, const weights *w, const float *in,
                                 size_t n_rows, size_t block, hld_error *err)
{
    void *inputs = aligned(m->in.at), *sums = aligned(m->out.at);
    if (w->precision == PRECISION_INT8) {
        round_rows(inputs, m->ranges, in, n_rows, w->n_in);
        TRY(multiply_bytes(m, w, n_rows, block, err));
        restore_rows(out, sums, m->ranges, w, n_rows);
        return HLD_OK;
    }
    if (n_rows < block) {
        memset(inputs, 0, block * w->n_in * sizeof *in);
        in = memcpy(inputs, in, n_rows * w->n_in * sizeof *in);
    } else {
        sums = out;
    }
    TRY(product_run(sums, m->stream, w->packed, in, block, err));
    if (w->has_bias || sums != out)
        add_bias(out, sums, w, n_rows);
    return HLD_OK;
}

static bool make_room(multiplier *m, const weights *w)
{
    return array_reserve(&m->in, LARGE_BLOCK * w->n_in * sizeof(float) + LINE) &&
           array_reserve(&m->out, LARGE_BLOCK * w->n_out * sizeof(float) + LINE);
}

static size_t block_for(size_t n_rows)
{
    return n_rows > LARGE_BLOCK - SMALL_BLOCK ? LARGE_BLOCK : SMALL_BLOCK;
}

hld_status matrix_multiply(float *out, multiplier *m, const weights *w, const float *in,
                           size_t n_rows, hld_error *err)
{
    if (!make_room(m, w))
        return fail_memory(err);
    for (size_t first = 0, n; first < n_rows; first += n) {
        size_t block = block_for(n_rows - first);
        n = MIN(block, n_rows - first);
        TRY(multiply_block(out + first * w->n_out, m, w, in + first * w->n_in, n, block, err));
    }
    return HLD_OK;
}

typedef struct {
    const weights *first, *second;
    activation activate;
} chain;

static hld_status multiply_block_twice(float *out, multiplier *m, chain c, const float *in,
                                       size_t n_rows, size_t block, hld_error *err)
{
    size_t inner = c.first->n_out;
    float *between = aligned(m->between.at);
    if (c.first->precision == PRECISION_FP32) {
        TRY(multiply_block(between, m, c.first, in, n_rows, block, err));
        c.activate(between, n_rows * inner);
        return multiply_block(out, m, c.second, between, n_rows, block, err);
    }
    uint8_t *bytes = aligned(m->in.at);
    const int32_t *sums = aligned(m->out.at);
    round_rows(bytes, m->ranges, in, n_rows, c.first->n_in);
    TRY(multiply_bytes(m, c.first, n_rows, block, err));
    for (size_t row = 0; row < n_rows; row++) {
        restore_rows(between, sums + row * inner, m->ranges + row, c.first, 1);
        c.activate(between, inner);
        round_rows(bytes + row * inner, m->ranges + row, between, 1, inner);
    }
    TRY(multiply_bytes(m, c.second, n_rows, block, err));
    restore_rows(out, sums, m->ranges, c.second, n_rows);
    return HLD_OK;
}

hld_status matrix_multiply_twice(float *out, multiplier *m, const weights *first,
                                 activation activate, const weights *second, const float *in,
                                 size_t n_rows, hld_error *err)
{
    if (!make_room(m, first) || !make_room(m, second) ||
        !array_reserve(&m->between, LARGE_BLOCK * first->n_out * sizeof(float) + LINE))
        return fail_memory(err);
    for (size_t row = 0, n; row < n_rows; row += n) {
        size_t block = block_for(n_rows - row);
        n = MIN(block, n_rows - row);
        TRY(multiply_block_twice(out + row * second->n_out, m, (chain){first, second, activate},
                                 in + row * first->n_in, n, block, err));
    }
    return HLD_OK;
}
