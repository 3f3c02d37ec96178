#include "text/graphemes.h"
#include "unit.h"

TEST(each_rule_joins_what_it_should)
{
    const char *cases[][2] = {{"a", "b"},
                              {"\r\n", "\u0301"},
                              {"\n", "\r"},
                              {"e\u0301\u093e\u200d", "\U0001F600"},
                              {"\u0600a", "a"},
                              {"\u0600", "\n"},
                              {"\u1100\ud558\u1161\u11a8", "\u1161"},
                              {"\U0001F600\ufe0f\u200d\u2122", "\u2122"},
                              {"\U0001F1EB\U0001F1F7", "\U0001F1EB"},
                              {"\xFF", "\u0301"},
                              {"a", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer text = {};
        buffer_printf(&text, ".%s%s", cases[i][0], cases[i][1]);
        assert_int_equal(grapheme_end(buffer_slice(&text), 1), 1 + strlen(cases[i][0]));
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_rule_joins_what_it_should)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
