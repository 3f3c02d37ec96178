/* The normaliser, the tokeniser and the sentence splitter. */
#include "unit.h"

#include "base/random.h"
#include "text/sentences.h"

static clean_text clean;
static token_list list;
static buffer shown;

static const char *normalised(const char *text)
{
    assert_ok(normalise(&clean, slice_of(text), nullptr));
    return clean.bytes.at;
}

/* The tokens with spaces between, and "|" between sentences. */
static const char *split(const char *text)
{
    normalised(text);
    assert_ok(tokenise(&list, &clean, &plain_kernels, nullptr));
    mark_sentences(list.tokens.at, clean.bytes.at, list.tokens.n);
    shown.n = 0;
    for (size_t i = 0; i < list.tokens.n; i++) {
        slice word = token_text(clean.bytes.at, list.tokens.at[i]);
        buffer_puts(&shown, i == 0                                            ? ""
                            : list.tokens.at[i].flags & TOKEN_STARTS_SENTENCE ? "|"
                                                                              : " ");
        buffer_add(&shown, word.at, word.n);
    }
    return buffer_string(&shown);
}

TEST(typography_is_made_plain)
{
    assert_string_equal(normalised("\u201cIt\u2019s\u00a0\ufb01ne\u2026\u201d"),
                        "\"It's fine...\"");
    assert_string_equal(normalised("cafe\u0301 \uff21\uff22 \U0001d41a"), "caf\u00e9 AB a");
    assert_string_equal(normalised("co\u00adoperate"), "cooperate");
    assert_int_equal(clean.hidden_characters, 0);
}

TEST(disguises_are_undone_and_counted)
{
    assert_string_equal(normalised("d\u0435c\u200bay \u0430 \u0406t m\u03b1ke"), "decay a It make");
    assert_int_equal(clean.lookalike_letters, 4);
    assert_int_equal(clean.hidden_characters, 1);
}

TEST(real_greek_and_cyrillic_stay)
{
    const char *const texts[] = {
        "He said \u043f\u0440\u0438\u0432\u0435\u0442, \u0430 \u0441\u043e\u0440.",
        "TNF\u03b1 and \u03b1-tubulin bind NF-\u03baB; \u03c1 = 0.4",
        "a step \u03b1\u0302k for \u03b3",
        "the \u03bb\u03cc\u03b3\u03bf\u03c2 and \u03bf \u03ba\u03cc\u03c3\u03bc\u03bf\u03c2"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_string_equal(normalised(texts[i]), texts[i]);
        assert_int_equal(clean.lookalike_letters, 0);
    }
}

TEST(bytes_that_are_not_utf8_are_refused)
{
    const char *const texts[] = {"caf\xe9 x", "\xc0\xaf", "\xed\xa0\x80", "ab\xe2\x80"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(normalise(&clean, slice_of(texts[i]), nullptr), HLD_ERR_INPUT);
}

TEST(words_split_as_in_the_treebank)
{
    assert_string_equal(split("I don't know O'Neill's well-known view; we've 1,000.5 at 10:30!"),
                        "I do n't know O'Neill 's well - known view ; we 've 1,000.5 at 10:30 !");
    assert_int_equal(list.n_words, 11);
    assert_string_equal(split("See (https://example.org/a_b?c=d). Na\u00efve \u4e2d\u6587--no"),
                        "See ( https://example.org/a_b?c=d ) .|Na\u00efve \u4e2d \u6587 -- no");
    assert_string_equal(split(""), "");
}

TEST(sentences_end_at_punctuation)
{
    assert_string_equal(
        split("Dr. J. Doe left the U.S. today.It rained. \"Why?\" she asked. \"Go.\" So"),
        "Dr. J. Doe left the U.S. today .|It rained .|\" Why ? \" she asked .|"
        "\" Go . \"|So");
}

TEST(layout_gives_no_tokens)
{
    const char *plain = "Plan : Read it all .|Do n't stop , see this page .|End .";
    assert_string_equal(split("Plan: Read it all. Don't stop, see this page. End."), plain);
    assert_string_equal(
        split("## Plan:\r\n\r\n1. **Read** it\r\n   _all_ .\r\n- Don\u2019t  stop, see "
              "[this page](http://a.b/c).\n\n---\n> Quoted.\n\u2022 `End`.[^1]"),
        plain);
}

TEST(initials_and_tex_are_not_layout)
{
    assert_string_equal(split("It is\nE. coli, said\nA. J. Cook"),
                        "It is E. coli , said A. J. Cook");
    assert_string_equal(split("So $\\nu$ is.\\n\\nhCG too"), "So $ \\ nu $ is .|hCG too");
}

TEST(broken_words_are_joined_and_compounds_are_not)
{
    assert_string_equal(split("a well-\nknown exam-\r\n  ple of an example, pre-\nand post"),
                        "a well - known example of an example , pre - and post");
    assert_string_equal(split("Anglo-\nSaxon read-\ning"), "Anglo - Saxon reading");
}

/* On random mixtures of awkward pieces, each token's source must normalise to hold that token. */
TEST(offsets_map_back)
{
    const char *const pieces[] = {
        "a",      "Word", " ",      "\n",     ".",      "'",      "n't",    "\u2019", "\u200b",
        "\ufb01", "1",    "\u0301", "\u00a0", "\u2026", "\u00bd", "\u4e2d", "\ufdfa", "[",
        "](x)",   "**",   "- ",     "://",    "www.",   "\u00e9", "\u1100", "\u1161", "\U0001f600"};
    uint64_t random = 3;
    buffer text = {};
    clean_text again = {};
    for (size_t trial = 0; trial < 20000; trial++) {
        text.n = 0;
        for (size_t n = random_below(&random, 14); n > 0; n--)
            buffer_puts(&text, pieces[random_below(&random, COUNT_OF(pieces))]);
        split(buffer_string(&text));
        hld_token before = {0, 0};
        for (size_t i = 0; i < list.tokens.n; i++) {
            token t = list.tokens.at[i];
            hld_token source = source_range(&clean, t.start, t.end);
            assert_true(t.start < t.end && source.start < source.end && source.end <= text.n);
            assert_true(before.start <= source.start && before.end <= source.end);
            assert_ok(normalise(&again, (slice){text.at + source.start, source.end - source.start},
                                nullptr));
            shown.n = 0;
            buffer_add(&shown, clean.bytes.at + t.start, t.end - t.start);
            if (!strstr(again.bytes.at, buffer_string(&shown)))
                fail_msg("in \"%s\", \"%s\" maps to \"%s\"", text.at, shown.at, again.bytes.at);
            before = source;
        }
    }
    buffer_free(&text);
    clean_text_free(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typography_is_made_plain),
        cmocka_unit_test(disguises_are_undone_and_counted),
        cmocka_unit_test(real_greek_and_cyrillic_stay),
        cmocka_unit_test(bytes_that_are_not_utf8_are_refused),
        cmocka_unit_test(words_split_as_in_the_treebank),
        cmocka_unit_test(sentences_end_at_punctuation),
        cmocka_unit_test(layout_gives_no_tokens),
        cmocka_unit_test(initials_and_tex_are_not_layout),
        cmocka_unit_test(broken_words_are_joined_and_compounds_are_not),
        cmocka_unit_test(offsets_map_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
