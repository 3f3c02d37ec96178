/* A panel holds TILE_COLUMNS outputs' weights, in the order that they are read.
 *
 * AVX2 multiplies bytes and adds them in pairs, in 16 bits. Here each pair's sum is added to that
 * of the pair half a row further on before it is widened. The weights are scaled so that no four
 * that are summed so can overflow, which leaves them about as fine as seven bits would. */
#include "pretrained/dense/panels.h"

#include <string.h>

#include "base/array.h"
#include "base/pages.h"
#include "pretrained/dense/lanes.h"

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

#define AVX2 [[gnu::target("avx2,fma")]]
#define BYTE_ROWS 3

AVX2 INLINE __m256i spread_quad(const uint8_t *bytes)
{
    int32_t quad;
    memcpy(&quad, bytes, sizeof quad);
    return _mm256_set1_epi32(quad);
}

AVX2 INLINE void multiply_byte_tile(int32_t out[][TILE_COLUMNS], const uint8_t *in,
                                    const __m256i *panel, size_t n_rows, size_t n_in)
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
                /* Left to add them itself, GCC copies each sum to another register and back. */
                __asm__("vpaddd %1, %0, %0"
                        : "+x"(sums[r][half])
                        : "x"(_mm256_madd_epi16(fours, ones)));
            }
        }
    }
#pragma GCC unroll 4
    for (size_t r = 0; r < n_rows; r++) {
        _mm256_storeu_si256((__m256i *)out[r], sums[r][0]);
        _mm256_storeu_si256((__m256i *)out[r] + 1, sums[r][1]);
    }
}

typedef struct {
    float *out;
    const uint8_t *in;
    const row_range *ranges;
    panels panels;
    output_terms terms;
} byte_product;

/* The floats are stored while the next tile is multiplied, which hides the wait for memory. */
AVX2 INLINE void finish_byte_tile(const byte_product *p, size_t row, size_t n_rows, size_t first,
                                  size_t n)
{
    size_t n_in = p->panels.n_in;
    int32_t sums[BYTE_ROWS][TILE_COLUMNS];
    multiply_byte_tile(sums, p->in + row * n_in, (void *)((char *)p->panels.at + first * n_in),
                       n_rows, n_in);
#pragma GCC unroll 4
    for (size_t r = 0; r < n_rows; r++)
        unround(p->out + (row + r) * p->panels.n_out + first, sums[r], p->ranges[row + r], p->terms,
                first, n);
}

/* While one panel is used, the next is fetched from memory, a share with each tile. */
AVX2 static void multiply_bytes(byte_product p, size_t n_rows)
{
    size_t n_out = p.panels.n_out, panel_size = TILE_COLUMNS * p.panels.n_in;
    size_t share = panel_size / MAX(n_rows / BYTE_ROWS, 1) + 1;
    for (size_t first = 0; first < n_out; first += TILE_COLUMNS) {
        size_t row = 0, n = MIN(TILE_COLUMNS, n_out - first);
        const char *next = (char *)p.panels.at + first * p.panels.n_in + panel_size;
        size_t fetched = first + n < n_out ? 0 : panel_size;
        for (; n == TILE_COLUMNS && row + BYTE_ROWS <= n_rows; row += BYTE_ROWS) {
            for (size_t end = MIN(fetched + share, panel_size); fetched < end;
                 fetched += CACHE_LINE)
                __builtin_prefetch(next + fetched, 0, 2);
            finish_byte_tile(&p, row, BYTE_ROWS, first, TILE_COLUMNS);
        }
        for (; row < n_rows; row++)
            finish_byte_tile(&p, row, 1, first, n);
    }
}

void panels_multiply_bytes(float *out, const panels *p, output_terms terms, const uint8_t *in,
                           const row_range *ranges, size_t n_rows)
{
    multiply_bytes((byte_product){out, in, ranges, *p, terms}, n_rows);
}
#else
void panels_multiply_bytes(float *, const panels *, output_terms, const uint8_t *,
                           const row_range *, size_t)
{
    unreachable();
}
#endif

void panels_multiply_floats(float *out, const panels *p, const float *in, size_t n_rows,
                            size_t first)
{
    size_t n_in = p->n_in, n = MIN(PANEL_OUTPUTS, p->n_out - first);
    for (size_t i = 0; i < n_in; i += FLOAT_DEPTH) {
        for (size_t o = 0; o < n; o += TILE_COLUMNS) {
            rows panel = {(float *)p->at + (first + o) * n_in + i * TILE_COLUMNS, TILE_COLUMNS};
            multiply_tiles((rows){out + o, PANEL_OUTPUTS}, (strided){in + i, n_in, 1}, panel,
                           n_rows, TILE_COLUMNS, MIN(FLOAT_DEPTH, n_in - i), i > 0);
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
