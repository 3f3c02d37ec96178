#include "pretrained/subword/pieces.h"

/* A byte's id is its value. U+0120 stands for the space. */
static const char settings[] =
    "{'added_tokens': [{'id': 261, 'content': '<|endoftext|>', 'normalized': true},"
    "                  {'id': 262, 'content': '<mask>', 'lstrip': true},"
    "                  {'id': 263, 'content': '<e>', 'rstrip': true}],"
    " 'normalizer': null,"
    " 'pre_tokenizer': {'type': 'ByteLevel', 'add_prefix_space': false},"
    " 'post_processor': {'type': 'ByteLevel'},"
    " 'model': {'dropout': null, 'continuing_subword_prefix': '', 'end_of_word_suffix': '',"
    "  'merges': ['b c', ['a', 'a'], 'a b', '\u0120 a', '\\u0027 s'],"
    "  'vocab': {'bc': 256, 'aa': 257, 'ab': 258, '\u0120a': 259, '\\u0027s': 260,"
    "            '<|endoftext|>': 261";

static void put_settings(const char *old, const char *new)
{
    buffer json = {};
    buffer_puts(&json, settings);
    for (unsigned byte = 0, spare = 256; byte < 256; byte++) {
        bool is_spare = byte <= 32 || (byte >= 127 && byte <= 160) || byte == 173;
        buffer_printf(&json, ", '\\u%04x': %u", is_spare ? spare++ : byte, byte);
    }
    buffer_puts(&json, "}}}");
    put_json("tokenizer.json", buffer_string(&json), old, new);
    buffer_free(&json);
}

static tokeniser *open_with(const char *old, const char *new)
{
    tokeniser *t;
    put_settings(old, new);
    assert_ok(tokeniser_open(&t, ".", nullptr));
    return t;
}

TEST(pairs_merge_by_rank_and_then_from_the_left)
{
    tokeniser *t = open_with("", "");
    assert_pieces(t, "", "");
    assert_pieces(t, "abc", "97(a)256(bc)");
    assert_pieces(t, "aaab", "257(aa)258(ab)");
    assert_pieces(t, "aaaaa", "257(aa)257(aa)97(a)");
    assert_int_equal(count_pieces_of_run(t, "a", 1000000), 500000);
    assert_int_equal(count_pieces_of_run(t, " ", 1000000), 1000000);
    tokeniser_close(t);
}

TEST(pieces_start_within_their_words)
{
    tokeniser *t = open_with("", "");
    assert_pieces(t, "a a b", "97(a)259(a)32(b)98(b)");
    assert_pieces(t, "a  a\n ", "97(a)32( )259(a)10(\n)32( )");
    assert_pieces(t, "a's !'s", "97(a)260('s)32(!)33(!)39(')115(s)");
    assert_pieces(t, " \u00e9\xFF", "32(\u00e9)195(\u00e9)169(\u00e9)239(\xFF)191(\xFF)189(\xFF)");
    assert_pieces(t, "a \n<mask> a<e>\t a", "97(a)262(<mask>)259(a)263(<e>)97(a)");
    tokeniser_close(t);

    t = open_with("'add_prefix_space': false", "'add_prefix_space': true");
    assert_pieces(t, " a", "259(a)");
    assert_pieces(t, "a<|endoftext|>b", "259(a)261(<|endoftext|>)32(b)98(b)");
    assert_pieces(t, "\na", "32(\n)10(\n)97(a)");
    tokeniser_close(t);
}

TEST(the_ends_are_the_post_processors_or_else_the_end_of_text)
{
    tokeniser *t = open_with("", "");
    const tokeniser_facts *facts = tokeniser_about(t);
    assert_true(facts->vocabulary_size == 264 && facts->first_id == 261 && facts->last_id == 261);
    tokeniser_close(t);
    t = open_with("'ByteLevel'}", "'RobertaProcessing', 'cls': ['<s>', 0], 'sep': ['</s>', 2]}");
    assert_true(tokeniser_about(t)->first_id == 0 && tokeniser_about(t)->last_id == 2);
    tokeniser_close(t);
}

TEST(other_settings_and_damaged_files_are_refused)
{
    const char *cases[][3] = {{"'ByteLevel'", "'Sequence'", "its pre_tokenizer is \"Sequence\""},
                              {"null", "{'type': 'NFC'}", "\"normalizer\" is not GPT-2's"},
                              {"'add_prefix_space'", "'use_regex'", "use_regex"},
                              {"'dropout': null", "'dropout': 0.1", "dropout"},
                              {"'dropout': null", "'ignore_merges': true", "ignore_merges"},
                              {"prefix': ''", "prefix': '##'", "continuing_subword_prefix"},
                              {"suffix': ''", "suffix': '</w>'", "end_of_word_suffix"},
                              {"'ByteLevel'}", "'Sequence'}", "each end"},
                              {"'<|endoftext|>': 261", "'end': 261", "each end"},
                              {"'\\u0100'", "'other'", "some byte"},
                              {"'a b'", "'a c'", "merge 3 does not"},
                              {"'a b'", "'ab'", "merge 3 does not"},
                              {"['a', 'a']", "['a', 7]", "merge 2 does not"},
                              {"'vocab': {", "'vocab': 7, 'x': {", "lacks its tokens"},
                              {"'bc': 256", "'bc': -1", "no valid id"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_settings(cases[i][0], cases[i][1]);
        assert_refused("./tokenizer.json is ", cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(pairs_merge_by_rank_and_then_from_the_left),
        scratch_test(pieces_start_within_their_words),
        scratch_test(the_ends_are_the_post_processors_or_else_the_end_of_text),
        scratch_test(other_settings_and_damaged_files_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
