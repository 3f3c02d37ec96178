#include "pretrained/transformer/layers.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "pretrained/dense/lanes.h"

#define LANES 16

/* The width of a head in MiniLM and in the larger encoders: these get loops of known length. */
#define NARROW_HEAD 32
#define WIDE_HEAD 64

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
        float mean = 0, variance = 0;
#pragma omp simd reduction(+ : mean)
        for (size_t i = 0; i < width; i++) {
            x[i] += added[i];
            mean += x[i];
        }
        mean /= (float)width;
#pragma omp simd reduction(+ : variance)
        for (size_t i = 0; i < width; i++)
            variance += (x[i] - mean) * (x[i] - mean);
        float scale = 1 / sqrtf(variance / (float)width + norm->epsilon);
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

/* Softmax down each column, but for the division by its sum. Sequences are often shorter than a
 * vector, so the exponentials run over all heads at once. sums: [n_heads], weights:
 * [length][n_heads], and room for LANES more */
INLINE void exponentiate(float *restrict sums, float *restrict weights, size_t length,
                         size_t n_heads)
{
    for (size_t head = 0; head < n_heads; head++) {
        float most = weights[head];
        for (size_t j = 1; j < length; j++)
            most = MAX(most, weights[j * n_heads + head]);
        for (size_t j = 0; j < length; j++)
            weights[j * n_heads + head] -= most;
    }
    size_t n = length * n_heads;
    memset(weights + n, 0, LANES * sizeof *weights);
    for (float *block = weights; block < weights + n; block += LANES)
#pragma omp simd
        for (size_t i = 0; i < LANES; i++)
            block[i] = exp_negative(block[i]);
    for (size_t head = 0; head < n_heads; head++) {
        float sum = 0;
        for (size_t j = 0; j < length; j++)
            sum += weights[j * n_heads + head];
        sums[head] = sum;
    }
}

INLINE void attend(float *restrict out, float *restrict scratch, const float *restrict projected,
                   size_t length, size_t n_heads, size_t head_width)
{
    size_t width = n_heads * head_width, stride = 3 * width;
    const float *keys = projected + width, *values = keys + width;
    float *sums = scratch, *weights = scratch + n_heads, scale = 1 / sqrtf((float)head_width);
    for (size_t i = 0; i < length; i++) {
        const float *query = projected + i * stride;
        for (size_t j = 0; j < length; j++)
            for (size_t head = 0, at = 0; head < n_heads; head++, at += head_width)
                weights[j * n_heads + head] =
                    scale * dot(query + at, keys + j * stride + at, head_width);
        exponentiate(sums, weights, length, n_heads);
        for (size_t head = 0, at = 0; head < n_heads; head++, at += head_width, out += head_width) {
            float inverse = 1 / sums[head];
            for (size_t d = 0; d < head_width; d++)
                out[d] = 0;
            for (size_t j = 0; j < length; j++) {
                float weight = inverse * weights[j * n_heads + head];
#pragma omp simd
                for (size_t d = 0; d < head_width; d++)
                    out[d] += weight * values[j * stride + at + d];
            }
        }
    }
}

WIDE static void attend_at_any_width(float *out, float *scratch, const float *projected,
                                     size_t length, size_t n_heads, size_t head_width)
{
    if (head_width == NARROW_HEAD)
        attend(out, scratch, projected, length, n_heads, NARROW_HEAD);
    else if (head_width == WIDE_HEAD)
        attend(out, scratch, projected, length, n_heads, WIDE_HEAD);
    else
        attend(out, scratch, projected, length, n_heads, head_width);
}

void self_attention(float *out, float *scratch, const float *projected, size_t length,
                    size_t n_heads, size_t width)
{
    attend_at_any_width(out, scratch, projected, length, n_heads, width / n_heads);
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
