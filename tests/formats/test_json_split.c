#include "unit.h"

#include "formats/json_split.h"

/* The end must be found in the same place wherever a read happens to stop. */
static void expect_end(const char *value, const char *rest)
{
    buffer text = {};
    buffer_printf(&text, "%s%s", value, rest);
    for (size_t step = 1; step <= text.n; step++) {
        json_splitter splitter = {};
        size_t position = 0, available = 0;
        do {
            assert_true(available < text.n);
            available = MIN(available + step, text.n);
        } while (!json_value_ends(&splitter, (slice){text.at, available}, &position));
        assert_int_equal(position, strlen(value));
    }
    buffer_free(&text);
}

TEST(values_end_where_json_says)
{
    expect_end("{\"a\":[1,{\"b\":\"}]\"}]}", ",{}");
    expect_end("{\"a\":\"\\\"}\\\\\"}", "\"}");
    expect_end("{\"a\":\"\\\\\\\\\\\"}\"}", "]");
    expect_end("\"a, b\\\"]\"", ",\"c\"");
    expect_end("12.5", "]");
}

TEST(a_lost_quote_spoils_one_value)
{
    expect_end("{\n \"text\": \"no end,\n \"id\": 1\n}", ",\n{\"text\": \"next\"}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_end_where_json_says),
                                       cmocka_unit_test(a_lost_quote_spoils_one_value)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
