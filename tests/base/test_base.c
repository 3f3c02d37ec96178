#include "unit.h"

#include <stdio.h>

#include <unistd.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/string_set.h"
#include "base/workers.h"

TEST(hashes_are_pinned)
{
    assert_int_equal(hash_bytes("", 0), 0x2D06800538D394C2u);
    assert_int_equal(hash_bytes("abc", 3), 0x78AF5F94892F3950u);
    assert_int_equal(hash_mix(0, 1), 0x9E3779B1u ^ (0x9E3779B1u >> 15));
}

TEST(numbers_are_written_and_read)
{
    buffer b = {};
    const double numbers[] = {0, -1.5, 1e-10, -1e-10, 0.9999999996, 12345.000000001};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_add_rounded(&b, numbers[i]);
        buffer_putc(&b, ' ');
    }
    assert_string_equal(buffer_string(&b), "0.0 -1.5 0.0 0.0 1.0 12345.000000001 ");

    double read;
    uint64_t random = 0;
    for (int i = 0; i < 100000; i++) {
        double number = ldexp((double)(int64_t)random_next(&random), i % 90 - 90);
        b.n = 0;
        buffer_add_exact(&b, i % 7 ? number : round(number));
        assert_true(parse_number(&read, buffer_slice(&b)) &&
                    read == (i % 7 ? number : round(number)));
    }
    for (int i = 0; i < 100000; i++) {
        char expected[64];
        size_t count = random_next(&random) >> i % 64, billionths = count % 1000000000000;
        int n = snprintf(expected, sizeof expected, "%zu -%zu.%09zu", count,
                         (billionths + 1) / 1000000000, (billionths + 1) % 1000000000);
        while (expected[n - 1] == '0' && expected[n - 2] != '.')
            expected[--n] = '\0';
        b.n = 0;
        buffer_add_count(&b, count);
        buffer_putc(&b, ' ');
        buffer_add_rounded(&b, -(double)(billionths + 1) / 1e9);
        assert_string_equal(buffer_string(&b), expected);
    }
    const char *const wrong[] = {"", "1,5", "1%", "nan", "inf", "1e999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_number(&read, slice_of(wrong[i])));
    buffer_free(&b);
}

TEST(strings_are_numbered_in_order)
{
    string_set set = {};
    for (uint32_t i = 0; i < 3000; i++) {
        uint32_t value = i % 1000, number;
        assert_true(string_set_add(&set, (slice){(char *)&value, sizeof value}, &number));
        assert_int_equal(number, value);
        assert_memory_equal(string_set_get(&set, number).at, &value, sizeof value);
    }
    assert_int_equal(string_set_count(&set), 1000);
    string_set_free(&set);
}

typedef struct {
    size_t n_read, n_written, failing;
    size_t slots[64];
    bool in_order;
    _Atomic size_t n_heavy, most_heavy;
} counting;

static hld_status read_count(void *context, size_t slot, bool *ended, hld_error *)
{
    counting *c = context;
    *ended = c->n_read == 500;
    c->slots[slot] = c->n_read++;
    return HLD_OK;
}

static size_t weigh_count(void *context, size_t slot)
{
    counting *c = context;
    if (c->slots[slot] % 37 > 8)
        return 1;
    size_t n_heavy = ++c->n_heavy;
    c->most_heavy = MAX(c->most_heavy, n_heavy);
    return 100;
}

static hld_status work_unevenly(void *context, size_t slot, size_t, hld_error *err)
{
    counting *c = context;
    usleep(c->slots[slot] % 37 == 0 ? 2000 : 0);
    strcpy(err->message, "it failed"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    return c->slots[slot] == c->failing ? HLD_ERR_INPUT : HLD_OK;
}

static hld_status write_count(void *context, size_t slot, hld_error *)
{
    counting *c = context;
    c->n_heavy -= c->slots[slot] % 37 <= 8;
    c->in_order &= c->slots[slot] == c->n_written++;
    return HLD_OK;
}

TEST(a_pipeline_keeps_order_and_stops_at_a_failure)
{
    for (size_t n_workers = 1; n_workers <= 8; n_workers *= 2) {
        hld_error err;
        counting c = {.failing = SIZE_MAX, .in_order = true};
        const pipeline steps = {read_count, work_unevenly, write_count, &c, weigh_count, 150};
        assert_ok(pipeline_run(&steps, n_workers, &err));
        assert_true(c.in_order && c.n_written == 500);
        assert_in_range(c.most_heavy, 1, 2);

        c = (counting){.failing = 111, .in_order = true};
        assert_int_equal(pipeline_run(&steps, n_workers, &err), HLD_ERR_INPUT);
        assert_string_equal(err.message, "it failed");
        assert_true(c.in_order && c.n_written <= 111);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_are_pinned),
        cmocka_unit_test(numbers_are_written_and_read),
        cmocka_unit_test(strings_are_numbered_in_order),
        cmocka_unit_test(a_pipeline_keeps_order_and_stops_at_a_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
