/* Each layer against plain loops in double precision. */
#include "base/array.h"
#include "base/random.h"
#include "pretrained/transformer/layers.h"
#include "unit.h"

/* Of exactly this size, so that a sanitizer sees any access past it. */
static float *random_floats(size_t n, double spread, uint64_t seed)
{
    float *numbers = malloc(n * sizeof *numbers);
    for (size_t i = 0; i < n; i++)
        numbers[i] = (float)(spread * random_normal(&seed));
    return numbers;
}

static void check_normalising(size_t n_rows, size_t width)
{
    float *x = random_floats(n_rows * width, 1, 1), *before = random_floats(n_rows * width, 1, 1);
    float *added = random_floats(n_rows * width, 3, 2), *numbers = random_floats(2 * width, 1, 3);
    const layer_norm norm = {.gain = numbers, .bias = numbers + width, .epsilon = 0.25f};
    add_and_normalise(x, added, &norm, n_rows, width);
    for (size_t first = 0; first < n_rows * width; first += width) {
        double mean = 0, variance = 0;
        for (size_t i = first; i < first + width; i++)
            mean += (before[i] + added[i]) / (double)width;
        for (size_t i = first; i < first + width; i++)
            variance += pow(before[i] + added[i] - mean, 2) / (double)width;
        for (size_t i = 0; i < width; i++) {
            double standard = (before[first + i] + added[first + i] - mean) / sqrt(variance + 0.25);
            assert_near(x[first + i], standard * norm.gain[i] + norm.bias[i], 2e-5);
        }
    }
    free(x);
    free(before);
    free(added);
    free(numbers);
}

TEST(normalising_around_the_vector_widths)
{
    static const size_t widths[] = {1, 7, 31, 32, 33, 64, 100, 384};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        check_normalising(3, widths[i]);
}

TEST(gelu_is_the_exact_one)
{
    static float x[4001];
    for (size_t i = 0; i < COUNT_OF(x); i++)
        x[i] = (float)i / 200 - 10;
    gelu(x, COUNT_OF(x));
    for (size_t i = 0; i < COUNT_OF(x); i++) {
        double given = (float)i / 200 - 10;
        assert_near(x[i], given * (1 + erf(given / sqrt(2))) / 2, 2e-5);
    }
    float far[] = {-1e6f, 1e6f};
    gelu(far, 2);
    assert_near(far[0], 0, 2e-5);
    assert_near(far[1] / 1e6, 1, 2e-6);
}

/* One feature of one token's result. projected: [length][3][n_heads][width / n_heads] */
static double plain_attention(const float *projected, size_t place, size_t feature, size_t length,
                              size_t n_heads, size_t width)
{
    size_t head_width = width / n_heads, head = feature - feature % head_width;
    double total = 0, mixed = 0;
    for (const float *other = projected; other < projected + length * 3 * width;
         other += 3 * width) {
        double product = 0;
        for (size_t i = head; i < head + head_width; i++)
            product += (double)projected[place * 3 * width + i] * other[width + i];
        double weight = exp(product / sqrt((double)head_width));
        total += weight;
        mixed += weight * other[2 * width + feature];
    }
    return mixed / total;
}

static void check_attention(size_t length, size_t n_heads, size_t width, double spread)
{
    float *plain = random_floats(length * 3 * width, spread, length);
    float *projected = random_floats(length * 3 * width + HEADS_AT_ONCE, 0, 0);
    float *out = random_floats(length * width + HEADS_AT_ONCE, 1, 0);
    float *scratch = random_floats(length * HEADS_AT_ONCE, 1, 0);
    for (size_t i = 0; i < length * 3 * width; i++)
        projected[i - i % width + attention_place(i % width, n_heads, width)] = plain[i];
    /* What lies past the end must not reach a result. */
    for (size_t i = 0; i < HEADS_AT_ONCE; i++)
        projected[length * 3 * width + i] = NAN;
    self_attention(out, scratch, projected, length, n_heads, width);
    for (size_t place = 0; place < length; place++)
        for (size_t i = 0; i < width; i++)
            assert_near(out[place * width + attention_place(i, n_heads, width)],
                        plain_attention(plain, place, i, length, n_heads, width),
                        1e-5 * pow(spread, 3));
    free(plain);
    free(projected);
    free(out);
    free(scratch);
}

TEST(attention_with_any_heads_and_length)
{
    static const size_t lengths[] = {1, 2, 3, 4, 5, 9, 33}, heads[] = {1, 3, 12, HEADS_AT_ONCE};
    for (size_t l = 0; l < COUNT_OF(lengths); l++)
        for (size_t h = 0; h < COUNT_OF(heads); h++)
            check_attention(lengths[l], heads[h], 5 * heads[h], 1);
    check_attention(6, 12, 384, 1);
}

TEST(attention_with_scores_whose_exponentials_overflow_floats)
{
    check_attention(9, 2, 16, 10);
}

TEST(pooling_gives_the_direction_of_the_mean)
{
    float out[3];
    mean_direction(out, (float[]){1, -1, 5, 2, -3, -5}, 2, 3);
    assert_near(out[0], 0.6, 1e-7);
    assert_near(out[1], -0.8, 1e-7);
    assert_true(out[2] == 0);
    mean_direction(out, (float[]){0, 0, 0}, 1, 3);
    assert_true(out[0] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalising_around_the_vector_widths),
        cmocka_unit_test(gelu_is_the_exact_one),
        cmocka_unit_test(attention_with_any_heads_and_length),
        cmocka_unit_test(attention_with_scores_whose_exponentials_overflow_floats),
        cmocka_unit_test(pooling_gives_the_direction_of_the_mean),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
