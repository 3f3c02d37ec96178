#include "pretrained/subword/pieces.h"

#include "pretrained/hub/part_file.h"

static const char settings[] =
    "{'added_tokens': [{'id': 2, 'content': '[SEP]', 'normalized': false},"
    "                  {'id': 12, 'content': 'A b', 'normalized': true}],"
    " 'normalizer': {'type': 'BertNormalizer', 'strip_accents': null, 'lowercase': true},"
    " 'pre_tokenizer': {'type': 'BertPreTokenizer'},"
    " 'post_processor': {'type': 'BertProcessing', 'cls': ['[CLS]', 1], 'sep': ['[SEP]', 2]},"
    " 'model': {'type': 'WordPiece', 'unk_token': '[UNK]', 'continuing_subword_prefix': '##',"
    "  'max_input_chars_per_word': 8,"
    "  'vocab': {'[UNK]': 0, '[CLS]': 1, '[SEP]': 2, 'u': 3, 'un': 4, '##do': 5, '##e': 6, '!': 7,"
    "            'cafe': 8, '\\u4e2d': 9, '\\u1112': 10, '##\\u1161': 11}}}";

static hld_status open_with(tokeniser **out, const char *old, const char *new, hld_error *err)
{
    put_json("tokenizer.json", settings, old, new);
    return tokeniser_open(out, ".", err);
}

TEST(pieces_keep_their_places_in_the_text)
{
    tokeniser *w;
    assert_ok(open_with(&w, "{", "\xEF\xBB\xBF\r\n{", nullptr));
    const tokeniser_facts *facts = tokeniser_about(w);
    assert_true(facts->vocabulary_size == 13 && facts->first_id == 1 && facts->last_id == 2);
    assert_pieces(w, "", "");
    assert_pieces(w, " \t\u200b", "");
    assert_pieces(w, "UNdo!! u\u00a0u", "4(UN)5(do)7(!)7(!)3(u)3(u)");
    assert_pieces(w, "undox un", "0(undox)4(un)");
    assert_pieces(w, "CAF\u00c9 cafe\u0301e", "8(CAF\u00c9)8(cafe)6(e)");
    assert_pieces(w,
                  "u\u00adn\x01\xFF"
                  "do",
                  "4(u\u00adn)5(do)");
    assert_pieces(w, "u\u4e2du \ud558", "3(u)9(\u4e2d)3(u)10(\ud558)11(\ud558)");
    assert_pieces(w, "undododo undododoe", "4(un)5(do)5(do)5(do)0(undododoe)");
    assert_pieces(w, "u[SEP]un[sep]", "3(u)2([SEP])4(un)0([)0(sep)0(])");
    assert_pieces(w, "u\u00c0\nBu", "3(u)12(\u00c0\nB)3(u)");
    tokeniser_close(w);

    assert_ok(open_with(&w, "'lowercase': true", "'lowercase': false", nullptr));
    assert_pieces(w, "Un caf\u00e9 cafe", "0(Un)0(caf\u00e9)8(cafe)");
    tokeniser_close(w);
}

TEST(a_word_of_a_million_marks_is_one_unknown_piece)
{
    tokeniser *w;
    subwords out = {};
    buffer text = {};
    assert_ok(open_with(&w, "", "", nullptr));
    for (size_t i = 0; i < 500000; i++)
        buffer_puts(&text, "\u302e\u1b44");
    assert_true(tokeniser_split(&out, w, buffer_slice(&text)));
    assert_int_equal(out.pieces.n, 1);
    assert_true(out.pieces.at[0].start == 0 && out.pieces.at[0].end == text.n);
    buffer_free(&text);
    subwords_free(&out);
    tokeniser_close(w);
}

TEST(other_tokenisers_and_damaged_ones_are_refused)
{
    const char *cases[][3] = {{"'WordPiece'", "'WordLevel'", "its model is \"WordLevel\""},
                              {"'BertNormalizer'", "'NFKC'", "its normalizer is"},
                              {"'BertPreTokenizer'", "null", "its pre_tokenizer is"},
                              {"'normalized'", "'single_word': true, 'x'", "single_word"},
                              {"['[SEP]', 2]", "['[SEP]', 13]", "each end"},
                              {"}}}", "}}", "cut short"},
                              {"}}}", "}}} }", "not JSON"},
                              {"'[UNK]': 0, ", "", "the unknown token"},
                              {"'vocab': {", "'vocab': 7, 'x': {", "the unknown token"},
                              {"'u': 3", "'u': -3", "no valid id"},
                              {"'u': 3", "'u': 4294967299", "no valid id"},
                              {"'u': 3", "'\xC3': 3", "not UTF-8"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_json("tokenizer.json", settings, cases[i][0], cases[i][1]);
        assert_refused("./tokenizer.json is ", cases[i][2]);
    }
}

/* Models record it. */
TEST(the_digest_is_that_of_the_one_file)
{
    tokeniser *w;
    part_file file;
    put_file("tokenizer_config.json", slice_of("{\"vocab_type\": \"spm\"}"));
    put_file("spm.model", slice_of("unread"));
    assert_ok(open_with(&w, "", "", nullptr));
    assert_ok(part_file_open(&file, ".", "tokenizer.json", nullptr));
    assert_int_equal(tokeniser_about(w)->digest, part_file_digest(&file));
    part_file_close(&file);
    tokeniser_close(w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(pieces_keep_their_places_in_the_text),
        scratch_test(a_word_of_a_million_marks_is_one_unknown_piece),
        scratch_test(other_tokenisers_and_damaged_ones_are_refused),
        scratch_test(the_digest_is_that_of_the_one_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
