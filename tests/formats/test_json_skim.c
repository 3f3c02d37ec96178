#include "unit.h"

#include <json-c/json.h>

#include "formats/json_skim.h"

/* No change of one byte gives a pair that json-c 0.16 misreads, such as that of U+1DE00. */
static const char *const rows[] = {
    "{\"text\":\"a\\n\\\"b\\\" \\u00e9\\ud840\\udc00\\u0000\\/\",\"id\":-12,\"id\":70}",
    "{ \"a\" : [1.5e-3, {\"b\": [[], {}]}, true, \"]\"] ,\n\"c\":null, \"\":false}",
    "{\"n\":123456789012345678901,\"m\":-0,\"k\":0,\"caf\xC3\xA9\":\"\t\xFF\"}"};

static void expect_member(const json_member *member, json_object *value)
{
    assert_int_equal(member->kind == VALUE_NULL, !value);
    assert_int_equal(member->kind == VALUE_STRING, json_object_is_type(value, json_type_string));
    if (member->kind == VALUE_STRING) {
        assert_int_equal(member->value.n, json_object_get_string_len(value));
        assert_memory_equal(member->value.at, json_object_get_string(value), member->value.n + 1);
    } else if (member->kind == VALUE_INTEGER) {
        assert_true(json_object_is_type(value, json_type_int));
        assert_string_equal(member->value.at, json_object_get_string(value));
    }
}

/* Whatever is taken must be read as json-c reads it. */
static bool is_taken(const char *json)
{
    member_list members = {};
    buffer strings = {}, name = {};
    bool taken = skim_json_object(&members, &strings, slice_of(json));
    json_object *tree = taken ? json_tokener_parse(json) : nullptr, *value;
    assert_int_equal(taken, tree != nullptr);
    for (size_t i = members.n; taken && i-- > 0;) {
        name.n = 0;
        buffer_add(&name, members.at[i].name.at, members.at[i].name.n);
        if (json_object_object_get_ex(tree, buffer_string(&name), &value))
            expect_member(&members.at[i], value);
        json_object_object_del(tree, buffer_string(&name));
    }
    assert_true(!taken || json_object_object_length(tree) == 0);
    json_object_put(tree);
    free(members.at);
    buffer_free(&strings);
    buffer_free(&name);
    return taken;
}

TEST(standard_rows_are_taken)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_true(is_taken(rows[i]));
}

TEST(the_rest_is_left_to_the_full_parser)
{
    const char *const others[] = {"{\"a\":1,}",  "{\"a\":[1,]}",       "{'a':1}",
                                  "{\"a\":NaN}", "{\"a\":01}",         "{\"a\":\"\\ud800\"}",
                                  "{\"a\":1} 2", "{\"\\u0061\":\"\"}", "{\"a\":[}]}"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_taken(others[i]));
}

TEST(every_change_of_one_byte_agrees_with_json_c)
{
    size_t n_taken = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char row[128];
        for (size_t place = 0; rows[i][place]; place++) {
            for (int byte = 0; byte < 256; byte++) {
                memcpy(row, rows[i], strlen(rows[i]) + 1);
                row[place] = (char)byte;
                n_taken += is_taken(row);
            }
        }
    }
    assert_true(n_taken > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(standard_rows_are_taken),
        cmocka_unit_test(the_rest_is_left_to_the_full_parser),
        cmocka_unit_test(every_change_of_one_byte_agrees_with_json_c)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
