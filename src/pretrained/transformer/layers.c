#include "pretrained/transformer/layers.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "pretrained/dense/lanes.h"

/* Sums that run side by side, to hide the latency of each. */
#define CHAINS 4

INLINE float dot(const float *a, const float *b, size_t n)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

WIDE static void normalise_rows(float *restrict x, const float *restrict added,
                                const layer_norm *norm, size_t n_rows, size_t width)
{
    const float *gain = norm->gain, *bias = norm->bias;
    for (size_t row = 0; row < n_rows; row++, x += width, added += width) {
        float sums[PARTIALS] = {}, squares[PARTIALS] = {};
        size_t at = 0;
        for (; at + PARTIALS <= width; at += PARTIALS)
            EACH_PARTIAL
            {
                float value = x[at + lane] += added[at + lane];
                sums[lane] += value;
                squares[lane] += value * value;
            }
        FOLD(sums, SUM);
        FOLD(squares, SUM);
        float sum = sums[0], square = squares[0];
        for (; at < width; at++) {
            sum += x[at] += added[at];
            square += x[at] * x[at];
        }
        /* Hidden states have means far smaller than their spread, so little cancels. */
        float mean = sum / (float)width, variance = square / (float)width - mean * mean;
        float scale = 1 / sqrtf(MAX(variance, 0) + norm->epsilon);
        for (size_t i = 0; i < width; i++)
            x[i] = (x[i] - mean) * scale * gain[i] + bias[i];
    }
}

void add_and_normalise(float *x, const float *added, const layer_norm *norm, size_t n_rows,
                       size_t width)
{
    normalise_rows(x, added, norm, n_rows, width);
}

/* Phi(x) is 1/2 + x * P(2 x^2 / limit^2 - 1) within the limit, by least squares, and level beyond.
 */
WIDE static void apply_gelu(float *x, size_t n)
{
    static const float limit = 4.75f;
    static const float p[] = {0.00170907087f, -0.00408454984f, 0.00415776717f, -0.00659582205f,
                              0.0139896637f,  -0.0219895132f,  0.0302465782f,  -0.0404960401f,
                              0.0532491803f,  -0.0736714974f,  0.148748115f};
    for (size_t i = 0; i < n; i++) {
        float low = MAX(x[i], -limit), inside = MIN(low, limit);
        float t = inside * inside * (2 / (limit * limit)) - 1, sum = p[0];
#pragma GCC unroll 16
        for (size_t power = 1; power < COUNT_OF(p); power++)
            sum = sum * t + p[power];
        x[i] = low * (inside * sum + 0.5f);
    }
}

void gelu(float *x, size_t n)
{
    apply_gelu(x, n);
}

/* For x <= 0, to 3e-6 of itself: a power of two, times Taylor's series for what is left. */
INLINE float exp_negative(float x)
{
    x = MAX(x, -80.0f);
    float shifted = x * (float)M_LOG2E + 0x1.8p23f, power;
    float r = x - (shifted - 0x1.8p23f) * (float)M_LN2;
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r / 120)))));
}

#define EACH_LANE _Pragma("omp simd") for (size_t lane = 0; lane < HEADS_AT_ONCE; lane++)

/* One query's softmax weights for some heads. Lanes past the last head hold numbers of no use.
 * weights: [length][HEADS_AT_ONCE] */
INLINE void weigh_keys(float *restrict weights, const float *query, const float *keys,
                       size_t length, size_t n_heads, size_t width)
{
    float most[HEADS_AT_ONCE], total[HEADS_AT_ONCE], scale = sqrtf((float)n_heads / (float)width);
    EACH_LANE most[lane] = -INFINITY, total[lane] = 0;
    for (size_t first = 0; first < length; first += CHAINS) {
        float sums[CHAINS][HEADS_AT_ONCE] = {};
        for (size_t at = 0; at < width; at += n_heads) {
#pragma GCC unroll 4
            for (size_t c = 0; c < CHAINS; c++) {
                const float *key = keys + MIN(first + c, length - 1) * 3 * width + at;
                EACH_LANE sums[c][lane] += query[at + lane] * key[lane];
            }
        }
#pragma GCC unroll 4
        for (size_t c = 0; c < CHAINS; c++) {
            float *row = weights + MIN(first + c, length - 1) * HEADS_AT_ONCE;
            EACH_LANE row[lane] = scale * sums[c][lane], most[lane] = MAX(most[lane], row[lane]);
        }
    }
    for (float *row = weights; row < weights + length * HEADS_AT_ONCE; row += HEADS_AT_ONCE)
        EACH_LANE total[lane] += row[lane] = exp_negative(row[lane] - most[lane]);
    EACH_LANE total[lane] = 1 / total[lane];
    for (float *row = weights; row < weights + length * HEADS_AT_ONCE; row += HEADS_AT_ONCE)
        EACH_LANE row[lane] *= total[lane];
}

/* The lanes of no use spill into the next features, which are written after them. */
INLINE void mix_values(float *restrict out, const float *weights, const float *values,
                       size_t length, size_t n_heads, size_t width)
{
    for (size_t at = 0; at < width; at += n_heads) {
        float sums[HEADS_AT_ONCE] = {};
        for (size_t j = 0; j < length; j++)
            EACH_LANE sums[lane] +=
                weights[j * HEADS_AT_ONCE + lane] * values[j * 3 * width + at + lane];
        EACH_LANE out[at + lane] = sums[lane];
    }
}

WIDE static void attend(float *restrict out, float *restrict weights,
                        const float *restrict projected, size_t length, size_t n_heads,
                        size_t width)
{
    for (size_t i = 0; i < length; i++) {
        weigh_keys(weights, projected + i * 3 * width, projected + width, length, n_heads, width);
        mix_values(out + i * width, weights, projected + 2 * width, length, n_heads, width);
    }
}

void self_attention(float *out, float *scratch, const float *projected, size_t length,
                    size_t n_heads, size_t width)
{
    attend(out, scratch, projected, length, n_heads, width);
}

WIDE static void sum_to_unit(float *restrict out, const float *restrict x, size_t n_rows,
                             size_t width)
{
    memset(out, 0, width * sizeof *out);
    for (size_t row = 0; row < n_rows; row++)
        for (size_t i = 0; i < width; i++)
            out[i] += x[row * width + i];
    float length = sqrtf(dot(out, out, width)), inverse = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < width; i++)
        out[i] *= inverse;
}

void mean_direction(float *out, const float *x, size_t n_rows, size_t width)
{
    sum_to_unit(out, x, n_rows, width);
}
