#include "base/array.h"
#include "base/random.h"
#include "pretrained/dense/bytes.h"
#include "unit.h"

TEST(rounding_takes_the_nearest_step)
{
    static const float vector[] = {-2.54f, 0, 0.029f, 0.031f, -0.031f, 1};
    static const int8_t wanted[] = {-127, 0, 1, 2, -2, 50};
    int8_t bytes[6];
    float step = round_to_bytes(bytes, vector, 6, 127), sum[6] = {1, 1, 1, 1, 1, 1};
    assert_near(step, 0.02, 1e-8);
    assert_memory_equal(bytes, wanted, sizeof wanted);
    add_bytes(sum, bytes, step, 6);
    for (size_t i = 0; i < 6; i++)
        assert_near(sum[i], 1 + vector[i], 0.01);
}

TEST(a_vector_without_a_finite_size_rounds_to_nothing)
{
    int8_t bytes[2];
    assert_true(round_to_bytes(bytes, (float[]){0, 0}, 2, 127) == 0);
    assert_true(bytes[0] == 0 && bytes[1] == 0);
    assert_true(round_to_bytes(bytes, (float[]){1, INFINITY}, 2, 127) == 0);
}

static void check_products(size_t n_rows, size_t width, uint64_t seed)
{
    int8_t *bytes = malloc((n_rows + 1) * width);
    int32_t *products = malloc(n_rows * sizeof *products);
    for (size_t i = 0; i < (n_rows + 1) * width; i++)
        bytes[i] = (int8_t)(width > 1000 ? 127 : (int)random_below(&seed, 256) - 128);
    byte_products(products, bytes, bytes + width, n_rows, width);
    for (size_t row = 0; row < n_rows; row++) {
        int32_t sum = 0;
        for (size_t i = 0; i < width; i++)
            sum += bytes[i] * bytes[(row + 1) * width + i];
        assert_int_equal(products[row], sum);
    }
    free(bytes);
    free(products);
}

TEST(products_are_exact_around_the_vector_widths)
{
    static const size_t widths[] = {1, 15, 31, 32, 33, 63, 64, 65, 384, 65535};
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        for (size_t n_rows = 1; n_rows <= 9; n_rows++)
            check_products(n_rows, widths[w], w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_takes_the_nearest_step),
        cmocka_unit_test(a_vector_without_a_finite_size_rounds_to_nothing),
        cmocka_unit_test(products_are_exact_around_the_vector_widths),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
