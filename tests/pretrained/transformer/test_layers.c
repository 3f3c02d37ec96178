/* Each layer against plain loops in double precision. */
#include "base/array.h"
#include "base/random.h"
#include "pretrained/transformer/device.h"
#include "unit.h"

/* Of exactly this size, so that a sanitizer sees any access past it. */
static float *random_floats(size_t n, double spread, uint64_t seed)
{
    float *numbers = calloc(n, sizeof *numbers);
    for (size_t i = 0; i < n; i++)
        numbers[i] = (float)(spread * random_normal(&seed));
    return numbers;
}

static void check_normalising(size_t n_rows, size_t width)
{
    float *x = random_floats(n_rows * width, 3, 1), *out = random_floats(n_rows * width, 1, 2);
    float *numbers = random_floats(2 * width, 1, 3);
    const layer_norm norm = {numbers, numbers + width, width, 0.25f};
    cpu_device.normalise(nullptr, out, x, &norm, n_rows);
    for (size_t first = 0; first < n_rows * width; first += width) {
        double mean = 0, variance = 0;
        for (size_t i = first; i < first + width; i++)
            mean += x[i] / (double)width;
        for (size_t i = first; i < first + width; i++)
            variance += pow(x[i] - mean, 2) / (double)width;
        for (size_t i = 0; i < width; i++) {
            double standard = (x[first + i] - mean) / sqrt(variance + 0.25);
            assert_near(out[first + i], standard * norm.gain[i] + norm.bias[i], 2e-5);
        }
    }
    free(x);
    free(out);
    free(numbers);
}

TEST(normalising_around_the_vector_widths)
{
    static const size_t widths[] = {1, 7, 31, 32, 33, 64, 100, 384};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        check_normalising(3, widths[i]);
}

TEST(activations_and_their_slope_are_the_exact_ones)
{
    for (int i = -2000; i <= 2000; i++) {
        double x = (float)i / 200, below = (1 + erf(x / sqrt(2))) / 2;
        assert_near(gelu((float)x), x * below, 2e-5);
        assert_near(gelu_slope((float)x), below + x * exp(-x * x / 2) / sqrt(2 * M_PI), 2e-5);
        assert_near(gelu_tanh((float)x),
                    x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2, 2e-5);
    }
    assert_near(gelu(-1e6f), 0, 2e-5);
    assert_near(gelu(1e6f) / 1e6, 1, 2e-6);
}

TEST(dropout_drops_its_share_and_keeps_the_mean)
{
    double n = 100000, sum = 0, n_dropped = 0, n_dropped_by_both = 0;
    for (uint32_t i = 0; i < (uint32_t)n; i++) {
        float factor = dropout_factor((dropout){1, 0.25f}, i);
        sum += factor;
        n_dropped += factor == 0;
        n_dropped_by_both += factor == 0 && dropout_factor((dropout){2, 0.25f}, i) == 0;
        assert_true(dropout_factor((dropout){}, i) == 1);
    }
    assert_near(sum / n, 1, 0.01);
    assert_near(n_dropped / n, 0.25, 0.005);
    assert_near(n_dropped_by_both / n, 0.25 * 0.25, 0.005);
}

/* One feature of one token's result. */
static double plain_attention(const attention *a, size_t place, size_t feature)
{
    size_t width = a->width, head_width = width / a->n_heads, head = feature - feature % head_width;
    double total = 0, mixed = 0;
    for (size_t j = 0; j < (a->causal ? place + 1 : a->n_rows); j++) {
        const float *other = a->projected + j * 3 * width;
        double score = 0;
        for (size_t i = head; i < head + head_width; i++)
            score += (double)a->projected[place * 3 * width + i] * other[width + i];
        double weight = exp(score / sqrt((double)head_width));
        total += weight;
        mixed += weight * other[2 * width + feature];
    }
    return mixed / total;
}

static void check_attention(uint32_t length, size_t n_heads, size_t width, double spread)
{
    float *projected = random_floats(width * 3 * length, spread, length);
    float *out = random_floats(length * width, 1, 0);
    device *d;
    assert_ok(cpu_device.open(&d, 2, nullptr));
    for (int causal = 0; causal < 2; causal++) {
        const attention a = {projected, &length, 1, length, n_heads, width, .causal = causal};
        cpu_device.attend(d, out, &a);
        assert_ok(device_check(d, nullptr));
        for (size_t place = 0; place < length; place++)
            for (size_t i = 0; i < width; i++)
                assert_near(out[place * width + i], plain_attention(&a, place, i),
                            1e-5 * pow(spread, 3));
    }
    device_close(d);
    free(projected);
    free(out);
}

TEST(attention_with_any_heads_and_length)
{
    static const uint32_t lengths[] = {1, 2, 3, 7, 16, 17, 24, 25, 55}, heads[] = {1, 3, 17};
    for (size_t l = 0; l < COUNT_OF(lengths); l++)
        for (size_t h = 0; h < COUNT_OF(heads); h++)
            check_attention(lengths[l], heads[h], (size_t)5 * heads[h], 1);
    check_attention(26, 12, 384, 1);
}

TEST(attention_with_scores_whose_exponentials_overflow_floats)
{
    check_attention(9, 2, 16, 10);
}

static double plain_product(const product *p, size_t at)
{
    size_t i = at / p->n, j = at % p->n;
    double sum = 0;
    for (size_t k = 0; k < p->k; k++)
        sum += (double)p->a[p->a_transposed ? k * p->m + i : i * p->k + k] *
               p->b[p->b_transposed ? j * p->k + k : k * p->n + j];
    return sum;
}

static void check_product(product p)
{
    float *a = random_floats(p.m * p.k, 1, 1), *b = random_floats(p.k * p.n, 1, 2);
    size_t n_out = p.m * p.n;
    float *out = random_floats(n_out, 1, 3), *before = random_floats(n_out, 1, 3);
    p.out = out, p.a = a, p.b = b, p.bias = p.accumulate ? nullptr : before;
    device *d;
    assert_ok(cpu_device.open(&d, 3, nullptr));
    cpu_device.multiply(d, &p);
    assert_ok(device_check(d, nullptr));
    for (size_t at = 0; at < n_out; at += 1 + at / 50)
        assert_near(out[at], before[p.accumulate ? at : at % p.n] + plain_product(&p, at), 5e-4);
    device_close(d);
    free(a);
    free(b);
    free(out);
    free(before);
}

TEST(products_of_each_orientation_around_the_sizes_of_their_pieces)
{
    static const size_t shapes[][3] = {{1, 1, 1},    {1, 16, 1},   {3, 1, 9},   {11, 32, 769},
                                       {385, 17, 9}, {13, 800, 7}, {9, 769, 20}};
    for (size_t s = 0; s < COUNT_OF(shapes); s++)
        for (unsigned way = 0; way < 8; way++)
            check_product((product){.m = shapes[s][0],
                                    .n = shapes[s][1],
                                    .k = shapes[s][2],
                                    .a_transposed = way & 1,
                                    .b_transposed = way & 2,
                                    .accumulate = way & 4});
}

TEST(a_prediction_worked_on_paper)
{
    /* Probabilities of 1/2, 1/4 and 1/4; the observer is sure of the last. */
    const float logits[] = {(float)(100 + M_LN2), 100, 100}, observed[] = {-50, -50, 0};
    prediction p;
    cpu_device.predict(nullptr, &p, &(forecast){logits, observed, (uint32_t[]){1}, 1, 3});
    assert_int_equal(p.rank, 2);
    assert_near(p.log_probability, -2 * M_LN2, 1e-5);
    assert_near(p.entropy, 1.5 * M_LN2, 1e-5);
    assert_near(p.variance, M_LN2 * M_LN2 / 4, 1e-5);
    assert_near(p.cross_entropy, 2 * M_LN2, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalising_around_the_vector_widths),
        cmocka_unit_test(activations_and_their_slope_are_the_exact_ones),
        cmocka_unit_test(dropout_drops_its_share_and_keeps_the_mean),
        cmocka_unit_test(attention_with_any_heads_and_length),
        cmocka_unit_test(attention_with_scores_whose_exponentials_overflow_floats),
        cmocka_unit_test(products_of_each_orientation_around_the_sizes_of_their_pieces),
        cmocka_unit_test(a_prediction_worked_on_paper),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
