#include "pretrained/subword/pieces.h"

/* A trie of six units that maps a line break to a space and U+0009 to nothing. The root's children
 * lie at 8 ^ byte, and their values at 4 and 5. */
static const char map[] = "\x18\0\0\0"
                          "\0\x20\0\0\x09\x15\0\0\x0A\x1D\0\0\0\0\0\x80\x01\0\0\x80\0\0\0\x80"
                          " ";
#define MAP_IN_BASE64 "GAAAAAAgAAAJFQAACh0AAAAAAIABAACAAAAAgCAA"

static const char settings[] =
    "{'added_tokens': [{'id': 1, 'content': '[CLS]'}, {'id': 2, 'content': '[SEP]'},"
    "                  {'id': 10, 'content': '[MASK]'}],"
    " 'normalizer': {'type': 'Sequence', 'normalizers': ["
    "  {'type': 'Precompiled', 'precompiled_charsmap': '" MAP_IN_BASE64 "'},"
    "  {'type': 'Strip', 'strip_left': false, 'strip_right': true},"
    "  {'type': 'Replace', 'pattern': {'Regex': ' {2,}'}, 'content': ' '}]},"
    " 'pre_tokenizer': {'type': 'Sequence', 'pretokenizers': ["
    "  {'type': 'Metaspace', 'replacement': '\u2581', 'prepend_scheme': 'always'}]},"
    " 'post_processor': {'cls': ['[CLS]', 1], 'sep': ['[SEP]', 2]},"
    " 'model': {'unk_id': 3, 'byte_fallback': false, 'vocab': ["
    "  ['[PAD]', 0.0], ['[CLS]', 0.0], ['[SEP]', 0.0], ['[UNK]', 0.0], ['\u2581', -2.0],"
    "  ['a', -3.0], ['b', -3.0], ['\u2581a', -4.0], ['ab', -1.0], ['bb', -5.0]]}}";

static void add_field(buffer *out, char number, slice bytes)
{
    buffer_putc(out, (char)(number << 3 | 2));
    buffer_putc(out, (char)bytes.n);
    buffer_add(out, bytes.at, bytes.n);
}

/* The same tokeniser as spm.model. */
static buffer make_model(char model_type, slice character_map)
{
    const char *pieces[] = {"[PAD]", "[CLS]", "[SEP]",   "[UNK]", "\u2581",
                            "a",     "b",     "\u2581a", "ab",    "bb"};
    const float scores[] = {0, 0, 0, 0, -2, -3, -3, -4, -1, -5};
    buffer model = {}, part = {};
    for (size_t i = 0; i < COUNT_OF(pieces); i++, part.n = 0) {
        add_field(&part, 1, slice_of(pieces[i]));
        buffer_putc(&part, 0x15);
        buffer_add(&part, &scores[i], sizeof *scores);
        buffer_puts(&part, i < 3 ? "\x18\3" : i == 3 ? "\x18\2" : "");
        add_field(&model, 1, buffer_slice(&part));
    }
    add_field(&model, 2, (slice){(char[]){0x18, model_type}, 2});
    add_field(&part, 2, character_map);
    add_field(&model, 3, buffer_slice(&part));
    buffer_free(&part);
    return model;
}

static void put_model(char model_type, slice character_map)
{
    buffer model = make_model(model_type, character_map);
    put_file("spm.model", buffer_slice(&model));
    buffer_free(&model);
}

static tokeniser *open_here(void)
{
    tokeniser *t;
    assert_ok(tokeniser_open(&t, ".", nullptr));
    return t;
}

static void assert_splits_as_deberta(void)
{
    tokeniser *t = open_here();
    const tokeniser_facts *facts = tokeniser_about(t);
    assert_true(facts->vocabulary_size == 11 && facts->first_id == 1 && facts->last_id == 2);
    assert_pieces(t, "", "");
    assert_pieces(t, " \n", "");
    assert_pieces(t, "a ab", "7(a)4(a)8(ab)");
    assert_pieces(t, "  a\n\n a\tb ", "7(a)4(a)8(a\tb)");
    assert_pieces(t, "bbb", "4(b)6(b)9(bb)");
    assert_pieces(t,
                  "ax\u00e9\xFF"
                  "b",
                  "7(a)3(x\u00e9\xFF)6(b)");
    assert_pieces(t, "a\u2581\u2581a", "7(a)4(\u2581)7(a)");
    assert_pieces(t, "a [MASK]a[SEP]", "7(a)10([MASK])7(a)2([SEP])");
    assert_int_equal(count_pieces_of_run(t, "ab", 500000), 500001);
    assert_int_equal(count_pieces_of_run(t, "\u0301", 500000), 2);
    tokeniser_close(t);
}

TEST(both_kinds_of_file_give_the_likeliest_pieces)
{
    put_model(1, (slice){map, sizeof map});
    assert_splits_as_deberta();
    put_file("spm.model", slice_of("unread"));
    put_json("tokenizer.json", settings, "", "");
    assert_splits_as_deberta();
}

TEST(a_file_keeps_its_own_rules_unless_the_folder_is_debertas)
{
    put_json("tokenizer.json", settings, "'strip_right': true", "'strip_right': false");
    tokeniser *t = open_here();
    assert_pieces(t, "a  ", "7(a)4( )");
    tokeniser_close(t);
    put_json("tokenizer_config.json", "{'tokenizer_class': 'DebertaV2Tokenizer'}", "", "");
    assert_splits_as_deberta();
}

TEST(white_space_may_only_part_words)
{
    put_json("tokenizer.json", settings, "'pretokenizers': [",
             "'pretokenizers': [{'type': 'WhitespaceSplit'},");
    tokeniser *t = open_here();
    assert_pieces(t, "\ra\u3000\ra \u2581a", "7(a)7(a)7(a)");
    tokeniser_close(t);
}

TEST(listed_tokens_are_added_and_change_the_digest)
{
    put_model(1, (slice){map, sizeof map});
    tokeniser *plain = open_here();
    put_json("tokenizer_config.json", "{'added_tokens_decoder': {'10': {'content': 'ba'}}}", "",
             "");
    tokeniser *t = open_here();
    assert_pieces(t, "aba[MASK]", "7(a)10(ba)11([MASK])");
    assert_int_not_equal(tokeniser_about(t)->digest, tokeniser_about(plain)->digest);
    tokeniser_close(plain);
    tokeniser_close(t);
}

TEST(other_settings_and_damaged_json_are_refused)
{
    const char *cases[][3] = {{"'Strip'", "'Lowercase'", "has a \"Lowercase\""},
                              {"'Strip'", "'Precompiled'", "has a \"Precompiled\""},
                              {" {2,}", " +", "has a \"Replace\""},
                              {"'Metaspace'", "'Punctuation'", "is not Metaspace"},
                              {"'always'}", "'always'}, {'type': 'Digits'}", "is not Metaspace"},
                              {"'always'", "'first'", "every word"},
                              {"'always'", "'always', 'split': false", "every word"},
                              {"fallback': false", "fallback': true", "byte_fallback"},
                              {"'unk_id': 3", "'unk_id': 10", "the unknown token"},
                              {"['a', -3.0]", "['a']", "no valid score"},
                              {"['a', ", "['\xC3', ", "not UTF-8"},
                              {"GAAA", "HAAA", "character map"},
                              {"GAAA", "GA!A", "character map"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_json("tokenizer.json", settings, cases[i][0], cases[i][1]);
        assert_refused("./tokenizer.json is ", cases[i][2]);
    }
}

TEST(other_sentencepiece_models_are_refused)
{
    put_model(2, (slice){map, sizeof map});
    assert_refused("./spm.model is not supported", "not a unigram model");
    put_model(1, slice_of(""));
    assert_refused("./spm.model is not supported", "no character map");
    put_model(1, (slice){map, sizeof map});
    const char *cases[][2] = {{"{'do_lower_case': true}", "do_lower_case"},
                              {"{'split_by_punct': true}", "split_by_punct"},
                              {"{'cls_token': '<s>'}", "cls_token"},
                              {"{'additional_special_tokens': ['<e>']}", "additional_special"},
                              {"{'added_tokens_decoder': {'-1': {}}}", "no valid id"},
                              {"{", "cut short"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_json("tokenizer_config.json", cases[i][0], "", "");
        assert_refused("./tokenizer_config.json is ", cases[i][1]);
    }
    put_json("tokenizer_config.json", "{}", "", "");
    put_json("added_tokens.json", "{'[MASK]': 10, '<e>': 11}", "", "");
    assert_refused("./added_tokens.json is not supported", "<e>");
}

TEST(a_damaged_model_is_refused_or_still_splits_safely)
{
    buffer model = make_model(1, (slice){map, sizeof map});
    for (size_t n = 0; n < model.n; n++) {
        put_file("spm.model", (slice){model.at, n});
        assert_refused("./spm.model is damaged", "cut short");
    }
    for (size_t bit = 0; bit < 8 * model.n; bit++) {
        tokeniser *t;
        ((uint8_t *)model.at)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        put_file("spm.model", buffer_slice(&model));
        ((uint8_t *)model.at)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        hld_status status = tokeniser_open(&t, ".", nullptr);
        assert_true(status == HLD_OK || status == HLD_ERR_MODEL);
        if (t)
            count_pieces(t, slice_of("ab\t\r\n\v\b b\u0301[SEP]\u2581\xE2\x96"));
        tokeniser_close(t);
    }
    buffer_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(both_kinds_of_file_give_the_likeliest_pieces),
        scratch_test(a_file_keeps_its_own_rules_unless_the_folder_is_debertas),
        scratch_test(white_space_may_only_part_words),
        scratch_test(listed_tokens_are_added_and_change_the_digest),
        scratch_test(other_settings_and_damaged_json_are_refused),
        scratch_test(other_sentencepiece_models_are_refused),
        scratch_test(a_damaged_model_is_refused_or_still_splits_safely),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
