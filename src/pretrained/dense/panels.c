/* A panel holds TILE_COLUMNS outputs' weights, in the order that they are read.
 *
 * AVX2 multiplies bytes and adds them in pairs, in 16 bits. Here each pair's sum is added to that
 * of the pair half a row further on before it is widened. The weights are scaled so that no four
 * that are summed so can overflow, which leaves them about as fine as seven bits would. */
#include "pretrained/dense/panels.h"

#include <string.h>

#include "base/array.h"
#include "pretrained/dense/lanes.h"
#include "pretrained/dense/pages.h"

/* 255 times 128 fits, and rounding may add a half to each of the four. */
#define GREATEST_SUM 126.0f

#define QUAD ((size_t)4)

panels panels_new(size_t n_out, size_t n_in, bool bytes)
{
    size_t panel = TILE_COLUMNS * n_in * (bytes ? 1 : sizeof(float));
    size_t size = round_up(n_out, TILE_COLUMNS) / TILE_COLUMNS * panel;
    char *memory = allocate_pages(size);
    if (memory)
        memset(memory + size - panel, 0, panel);
    return (panels){memory, n_out, n_in, bytes};
}

void panels_set(panels *p, size_t output, const void *values)
{
    size_t column = output % TILE_COLUMNS, start = (output - column) * p->n_in, n = p->n_in;
    if (!p->bytes) {
        float *to = (float *)p->at + start + column;
        for (size_t i = 0; i < n; i++)
            to[i * TILE_COLUMNS] = ((const float *)values)[i];
        return;
    }
    char *to = (char *)p->at + start + column * QUAD;
    for (size_t i = 0; i < n / 2; i += QUAD, to += 2 * TILE_COLUMNS * QUAD) {
        memcpy(to, (const char *)values + i, QUAD);
        memcpy(to + TILE_COLUMNS * QUAD, (const char *)values + n / 2 + i, QUAD);
    }
}

WIDE static float greatest_sum(const float *near, const float *far, size_t n_pairs)
{
    float most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < n_pairs; i++) {
        float a = near[2 * i], b = near[2 * i + 1], c = far[2 * i], d = far[2 * i + 1];
        float sizes =
            __builtin_fabsf(a) + __builtin_fabsf(b) + __builtin_fabsf(c) + __builtin_fabsf(d);
        /* Twice the sum of the positive ones, or of the negative ones if that is more. */
        most = MAX(most, sizes + __builtin_fabsf(a + b + c + d));
    }
    return most / 2;
}

float panels_least_step(const float *values, size_t n_in)
{
    return greatest_sum(values, values + n_in / 2, n_in / 4) / GREATEST_SUM;
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 [[gnu::target("avx2")]]
#define BYTE_ROWS 3

AVX2 INLINE __m256i spread_quad(const uint8_t *bytes)
{
    int32_t quad;
    memcpy(&quad, bytes, sizeof quad);
    return _mm256_set1_epi32(quad);
}

AVX2 INLINE void multiply_byte_tile(int32_t *out, const uint8_t *in, const __m256i *panel,
                                    size_t n_rows, size_t n_in)
{
    __m256i sums[BYTE_ROWS][2] = {}, ones = _mm256_set1_epi16(1);
#pragma GCC unroll 1
    for (size_t i = 0; i < n_in / 2; i += QUAD, panel += 4) {
#pragma GCC unroll 4
        for (size_t r = 0; r < n_rows; r++) {
            __m256i near = spread_quad(in + r * n_in + i);
            __m256i far = spread_quad(in + r * n_in + n_in / 2 + i);
#pragma GCC unroll 2
            for (size_t half = 0; half < 2; half++) {
                __m256i fours = _mm256_add_epi16(_mm256_maddubs_epi16(near, panel[half]),
                                                 _mm256_maddubs_epi16(far, panel[2 + half]));
                sums[r][half] = _mm256_add_epi32(sums[r][half], _mm256_madd_epi16(fours, ones));
                /* Without this, GCC copies each sum to another register and back. */
                __asm__("" : "+x"(sums[r][half]));
            }
        }
    }
#pragma GCC unroll 4
    for (size_t r = 0; r < n_rows; r++) {
        _mm256_storeu_si256((__m256i *)(out + r * PANEL_OUTPUTS), sums[r][0]);
        _mm256_storeu_si256((__m256i *)(out + r * PANEL_OUTPUTS) + 1, sums[r][1]);
    }
}

AVX2 static void multiply_bytes(int32_t *out, const uint8_t *in, const void *panel, size_t n_rows,
                                size_t n_in)
{
    size_t row = 0;
    for (; row + BYTE_ROWS <= n_rows; row += BYTE_ROWS)
        multiply_byte_tile(out + row * PANEL_OUTPUTS, in + row * n_in, panel, BYTE_ROWS, n_in);
    for (; row < n_rows; row++)
        multiply_byte_tile(out + row * PANEL_OUTPUTS, in + row * n_in, panel, 1, n_in);
}
#else
#define multiply_bytes(...) unreachable()
#endif

void panels_multiply(void *out, const panels *p, const void *in, size_t n_rows, size_t first)
{
    size_t n_in = p->n_in, n = MIN(PANEL_OUTPUTS, p->n_out - first);
    if (p->bytes) {
        for (size_t o = 0; o < n; o += TILE_COLUMNS)
            multiply_bytes((int32_t *)out + o, in, (char *)p->at + (first + o) * n_in, n_rows,
                           n_in);
        return;
    }
    for (size_t i = 0; i < n_in; i += FLOAT_DEPTH) {
        for (size_t o = 0; o < n; o += TILE_COLUMNS) {
            rows panel = {(float *)p->at + (first + o) * n_in + i * TILE_COLUMNS, TILE_COLUMNS};
            multiply_tiles((rows){(float *)out + o, PANEL_OUTPUTS},
                           (strided){(const float *)in + i, n_in, 1}, panel, n_rows, TILE_COLUMNS,
                           MIN(FLOAT_DEPTH, n_in - i), i > 0);
        }
    }
}

/* to: [n / TILE_COLUMNS][FLOAT_DEPTH][TILE_COLUMNS] */
static void pack_floats(float *to, strided b, size_t k, size_t n)
{
    for (size_t o = 0; b.column_step > 1 && o < n; o += TILE_COLUMNS)
        transpose((rows){to + o * FLOAT_DEPTH, TILE_COLUMNS},
                  (rows){(float *)b.at + o * b.column_step, b.column_step}, TILE_COLUMNS, k);
    for (size_t i = 0; b.column_step == 1 && i < k; i++)
        for (size_t o = 0; o < n; o += TILE_COLUMNS)
            memcpy(to + o * FLOAT_DEPTH + i * TILE_COLUMNS, b.at + i * b.row_step + o,
                   TILE_COLUMNS * sizeof *to);
}

void pack_and_multiply(rows out, rows a, strided b, size_t m, size_t n, size_t k, bool accumulate,
                       float *scratch)
{
    for (size_t first = 0; first < n; first += PANEL_OUTPUTS) {
        for (size_t i = 0; i < k; i += FLOAT_DEPTH) {
            size_t depth = MIN(FLOAT_DEPTH, k - i), width = MIN(PANEL_OUTPUTS, n - first);
            strided block = b;
            block.at += i * b.row_step + first * b.column_step;
            pack_floats(scratch, block, depth, width);
            for (size_t o = 0; o < width; o += TILE_COLUMNS)
                multiply_tiles((rows){out.at + first + o, out.step}, (strided){a.at + i, a.step, 1},
                               (rows){scratch + o * FLOAT_DEPTH, TILE_COLUMNS}, m, TILE_COLUMNS,
                               depth, accumulate || i > 0);
        }
    }
}
