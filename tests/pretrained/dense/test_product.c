/* oneDNN's kernels themselves, which test_matrix does not reach on a processor with only AVX2. */
#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "base/workers.h"
#include "pretrained/dense/product.h"
#include "unit.h"

enum {
    MOST = 275,
    N_TASKS = 8
};

static float values[MOST * MOST], in[LARGE_BLOCK * MOST];
static int8_t value_bytes[MOST * MOST];
static uint8_t in_bytes[LARGE_BLOCK * MOST];

static int fill_all(void **)
{
    uint64_t random = 1;
    int limit = this_processor() == SUMS_BYTES_EXACTLY ? INT8_MAX : INT8_MAX / 2;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] = (float)random_fraction(&random) - 0.5f;
        value_bytes[i] = (int8_t)((int)random_below(&random, 2 * limit + 1) - limit);
    }
    for (size_t i = 0; i < COUNT_OF(in); i++) {
        in[i] = (float)random_fraction(&random) - 0.5f;
        in_bytes[i] = (uint8_t)random_next(&random);
    }
    return 0;
}

typedef struct {
    packed_matrix *matrix;
    size_t n_out, n_in;
    bool bytes;
    double errors[N_TASKS];
} trial;

static double plain_sum(const trial *t, size_t row, size_t o)
{
    double sum = 0;
    for (size_t i = 0; i < t->n_in; i++)
        sum += t->bytes ? (double)in_bytes[row * t->n_in + i] * value_bytes[o * t->n_in + i]
                        : (double)in[row * t->n_in + i] * values[o * t->n_in + i];
    return sum;
}

static hld_status try_block(void *context, size_t task, size_t, hld_error *err)
{
    trial *t = context;
    size_t n_rows = task == 0 ? LARGE_BLOCK : SMALL_BLOCK;
    union {
        float number;
        int32_t whole;
    } out[LARGE_BLOCK * MOST];
    product_stream *stream;
    hld_status status = product_stream_new(&stream, err);
    if (status == HLD_OK)
        status = product_run(out, stream, t->matrix, t->bytes ? (void *)in_bytes : in, n_rows, err);
    product_stream_free(stream);
    for (size_t i = 0; status == HLD_OK && i < n_rows * t->n_out; i++) {
        double found = t->bytes ? (double)out[i].whole : out[i].number;
        t->errors[task] += fabs(found - plain_sum(t, i / t->n_out, i % t->n_out));
    }
    t->errors[task] /= (double)(n_rows * t->n_out);
    return status;
}

TEST(threads_share_a_packed_matrix_of_any_shape)
{
    static const size_t shapes[][2] = {{1, 1}, {1, 70}, {33, 1}, {64, 64}, {MOST, 101}};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        trial t = {.n_out = shapes[i / 2][0], .n_in = shapes[i / 2][1], .bytes = i % 2};
        assert_ok(packed_matrix_new(&t.matrix, t.bytes ? (void *)value_bytes : values, t.n_out,
                                    t.n_in, t.bytes, nullptr));
        hld_error err;
        assert_ok(run_tasks(try_block, &t, N_TASKS, 4, &err));
        for (size_t task = 0; task < N_TASKS; task++)
            assert_near(t.errors[task], 0, 1e-6);
        packed_matrix_free(t.matrix);
    }
}

/* With one row or column, the steps do not say which way a matrix lies. */
TEST(products_of_thin_matrices_lie_either_way)
{
    for (unsigned form = 0; form < 32; form++) {
        size_t m = form & 1 ? 1 : 5, n = form & 2 ? 1 : 7, k = form & 4 ? 1 : 3;
        strided b = form & 8 ? (strided){values, 1, k} : (strided){values, n, 1};
        bool accumulate = form & 16;
        float out[5 * 7];
        for (size_t i = 0; i < COUNT_OF(out); i++)
            out[i] = accumulate ? 1 : NAN;
        assert_ok(multiply_any((rows){out, n}, (rows){in, k}, b, m, n, k, accumulate, nullptr));
        for (size_t i = 0; i < m * n; i++) {
            double sum = accumulate;
            for (size_t l = 0; l < k; l++)
                sum += (double)in[i / n * k + l] * values[l * b.row_step + i % n * b.column_step];
            assert_near(out[i], sum, 1e-6);
        }
    }
}

int main(void)
{
    /* As users of other programs set it. It must not coarsen our floats. */
    setenv("DNNL_DEFAULT_FPMATH_MODE", "BF16", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_packed_matrix_of_any_shape),
        cmocka_unit_test(products_of_thin_matrices_lie_either_way),
    };
    return cmocka_run_group_tests(tests, fill_all, nullptr);
}
