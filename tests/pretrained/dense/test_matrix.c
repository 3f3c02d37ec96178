#include "base/array.h"
#include "base/random.h"
#include "pretrained/dense/matrix.h"
#include "unit.h"

enum {
    N_OUT = 275,
    N_IN = 100,
    MOST_ROWS = 2 * MATRIX_BLOCK + 1
};

static float values[N_OUT * N_IN], bias[N_OUT], in[MOST_ROWS * N_IN], out[MOST_ROWS * N_OUT + 1];

static void fill(float *numbers, size_t n, uint64_t seed)
{
    for (size_t i = 0; i < n; i++)
        numbers[i] = (float)random_below(&seed, 2001) / 1000 - 1;
}

static void multiply(matrix_precision precision, size_t first_row, size_t n_rows)
{
    fixed_matrix *w;
    multiplier *m;
    assert_ok(fixed_matrix_new(&w, values, bias, N_OUT, N_IN, precision, nullptr));
    assert_ok(multiplier_new(&m, nullptr));
    out[n_rows * N_OUT] = 42;
    assert_ok(matrix_multiply(out, m, w, in + first_row * N_IN, n_rows, nullptr));
    assert_true(out[n_rows * N_OUT] == 42);
    multiplier_free(m);
    fixed_matrix_free(w);
}

static double worst_error(size_t n_rows)
{
    double worst = 0;
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t o = 0; o < N_OUT; o++) {
            double sum = bias[o];
            for (size_t i = 0; i < N_IN; i++)
                sum += (double)in[row * N_IN + i] * values[o * N_IN + i];
            worst = fmax(worst, fabs(sum - out[row * N_OUT + o]));
        }
    }
    return worst;
}

static int fill_all(void **)
{
    fill(values, COUNT_OF(values), 1);
    fill(bias, COUNT_OF(bias), 2);
    fill(in, COUNT_OF(in), 3);
    return 0;
}

TEST(products_match_plain_sums_around_the_block_sizes)
{
    static const size_t counts[] = {0, 1, 31, 32, 33, 97, 128, 129, MOST_ROWS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        multiply(PRECISION_FP32, 0, counts[i]);
        assert_true(worst_error(counts[i]) < 1e-4);
        multiply(PRECISION_INT8, 0, counts[i]);
        assert_true(worst_error(counts[i]) < 0.2);
    }
}

TEST(a_row_of_bytes_is_the_same_in_any_batch)
{
    float in_batch[N_OUT];
    multiply(PRECISION_INT8, 0, MOST_ROWS);
    memcpy(in_batch, out + (size_t)40 * N_OUT, sizeof in_batch);
    multiply(PRECISION_INT8, 40, 1);
    assert_memory_equal(out, in_batch, sizeof in_batch);
}

TEST(the_greatest_bytes_do_not_saturate)
{
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = 1;
    for (size_t i = 0; i < N_IN; i++)
        in[i] = i > 0 ? 1.f : 0.f;
    multiply(PRECISION_INT8, 0, 1);
    assert_true(worst_error(1) < 2);
}

/* Products that fill the sums of 16 bits, in rows that are neither scaled apart nor rotated. */
TEST(large_weights_of_one_sign_do_not_saturate_beside_small_ones)
{
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (i / N_IN + i / 2) % 2 ? 1.f : -1.f;
    for (size_t i = 0; i < N_IN; i++)
        in[i] = i > 0 ? 1.f : 0.f;
    multiply(PRECISION_INT8, 0, 1);
    assert_true(worst_error(1) < 2);
}

TEST(one_huge_input_with_small_weights_does_not_drown_the_rest)
{
    enum {
        WIDTH = 128,
        N = 40
    };
    for (size_t o = 0; o < N; o++)
        values[o * WIDTH + 5] *= 0.001f;
    in[5] = 1000;
    fixed_matrix *w;
    multiplier *m;
    assert_ok(fixed_matrix_new(&w, values, nullptr, N, WIDTH, PRECISION_INT8, nullptr));
    assert_ok(multiplier_new(&m, nullptr));
    assert_ok(matrix_multiply(out, m, w, in, 1, nullptr));
    for (size_t o = 0; o < N; o++) {
        double sum = 0;
        for (size_t i = 0; i < WIDTH; i++)
            sum += (double)in[i] * values[o * WIDTH + i];
        assert_near(out[o], sum, 0.25);
    }
    multiplier_free(m);
    fixed_matrix_free(w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(products_match_plain_sums_around_the_block_sizes, fill_all),
        cmocka_unit_test_setup(a_row_of_bytes_is_the_same_in_any_batch, fill_all),
        cmocka_unit_test_setup(the_greatest_bytes_do_not_saturate, fill_all),
        cmocka_unit_test_setup(large_weights_of_one_sign_do_not_saturate_beside_small_ones,
                               fill_all),
        cmocka_unit_test_setup(one_huge_input_with_small_weights_does_not_drown_the_rest, fill_all),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
