#include "pretrained/dense/tiles.h"

#include "pretrained/dense/lanes.h"

/* Twelve sums, two vectors of `b` and one of `a` are what AVX2 has registers for. */
#define TILE_ROWS 6

typedef float half_row [[gnu::vector_size(TILE_COLUMNS / 2 * sizeof(float)), gnu::may_alias,
                         gnu::aligned(alignof(float))]];

INLINE void multiply_tile(rows out, strided a, rows b, size_t n_rows, size_t k, bool accumulate)
{
    half_row left[TILE_ROWS] = {}, right[TILE_ROWS] = {};
    for (size_t i = 0; i < k; i++) {
        const half_row *of_b = (const half_row *)(b.at + i * b.step);
#pragma GCC unroll 6
        for (size_t r = 0; r < n_rows; r++) {
            float of_a = a.at[r * a.row_step + i * a.column_step];
            left[r] += of_a * of_b[0];
            right[r] += of_a * of_b[1];
        }
    }
#pragma GCC unroll 6
    for (size_t r = 0; r < n_rows; r++) {
        half_row *to = (half_row *)(out.at + r * out.step);
        if (accumulate)
            left[r] += to[0], right[r] += to[1];
        to[0] = left[r], to[1] = right[r];
    }
}

/* Each height is spelled out, so that its sums stay in registers. */
WIDE static void multiply_column(rows out, strided a, rows b, size_t m, size_t k, bool accumulate)
{
    for (size_t n_rows; m > 0; m -= n_rows) {
        if (m >= TILE_ROWS)
            multiply_tile(out, a, b, n_rows = TILE_ROWS, k, accumulate);
        else if (m >= 4)
            multiply_tile(out, a, b, n_rows = 4, k, accumulate);
        else if (m >= 2)
            multiply_tile(out, a, b, n_rows = 2, k, accumulate);
        else
            multiply_tile(out, a, b, n_rows = 1, k, accumulate);
        if (m > n_rows) {
            out.at += n_rows * out.step;
            a.at += n_rows * a.row_step;
        }
    }
}

void multiply_tiles(rows out, strided a, rows b, size_t m, size_t n, size_t k, bool accumulate)
{
    for (size_t first = 0; first < n; first += TILE_COLUMNS)
        multiply_column((rows){out.at + first, out.step}, a, (rows){b.at + first, b.step}, m, k,
                        accumulate);
}

#define SQUARE ((size_t)8)

/* Each round interleaves the first half of the rows with the second, and three make a transpose. */
INLINE void transpose_square(float *out, size_t out_step, const float *from, size_t from_step)
{
    half_row now[SQUARE], next[SQUARE];
    for (size_t i = 0; i < SQUARE; i++)
        now[i] = *(const half_row *)(from + i * from_step);
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < SQUARE / 2; i++) {
            half_row a = now[i], b = now[SQUARE / 2 + i];
            next[2 * i] = __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
            next[2 * i + 1] = __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        for (size_t i = 0; i < SQUARE; i++)
            now[i] = next[i];
    }
    for (size_t i = 0; i < SQUARE; i++)
        *(half_row *)(out + i * out_step) = now[i];
}

WIDE static void transpose_squares(rows out, rows from, size_t m, size_t n)
{
    for (size_t i = 0; i < m; i += SQUARE)
        for (size_t j = 0; j < n; j += SQUARE)
            transpose_square(out.at + j * out.step + i, out.step, from.at + i * from.step + j,
                             from.step);
}

void transpose(rows out, rows from, size_t m, size_t n)
{
    size_t whole_m = m - m % SQUARE, whole_n = n - n % SQUARE;
    transpose_squares(out, from, whole_m, whole_n);
    for (size_t i = whole_n == n ? whole_m : 0; i < m; i++)
        for (size_t j = i < whole_m ? whole_n : 0; j < n; j++)
            out.at[j * out.step + i] = from.at[i * from.step + j];
}
