/* What the tokenisers' tests share. Include it first, as scratch.h. */
#ifndef HLD_TESTS_PRETRAINED_SUBWORD_PIECES_H
#define HLD_TESTS_PRETRAINED_SUBWORD_PIECES_H

#include "pretrained/scratch.h"

#include "pretrained/subword/tokeniser.h"

/* Writes JSON that has single quotes for double ones, with the first `old` replaced. */
static inline void put_json(const char *path, const char *json, const char *old, const char *new)
{
    const char *place = strstr(json, old);
    assert_non_null(place);
    buffer text = {};
    buffer_printf(&text, "%.*s%s%s", (int)(place - json), json, new, place + strlen(old));
    for (size_t i = 0; i < text.n; i++)
        if (text.at[i] == '\'')
            text.at[i] = '"';
    put_file(path, buffer_slice(&text));
    buffer_free(&text);
}

/* Each piece is written as its id and the text that it came from. */
static inline void assert_pieces(const tokeniser *t, const char *text, const char *expected)
{
    subwords out = {};
    buffer shown = {};
    assert_true(tokeniser_split(&out, t, slice_of(text)));
    for (size_t i = 0; i < out.pieces.n; i++) {
        subword p = out.pieces.at[i];
        buffer_printf(&shown, "%u(%.*s)", p.id, (int)(p.end - p.start), text + p.start);
    }
    assert_string_equal(buffer_string(&shown), expected);
    buffer_free(&shown);
    subwords_free(&out);
}

/* Checks what tokeniser.h promises of any text, and returns the number of pieces. */
static inline size_t count_pieces(const tokeniser *t, slice text)
{
    subwords out = {};
    assert_true(tokeniser_split(&out, t, text));
    size_t n = out.pieces.n;
    for (size_t i = 0; i < n; i++) {
        subword p = out.pieces.at[i];
        assert_true(p.id < tokeniser_about(t)->vocabulary_size);
        assert_true(p.start < p.end && p.end <= text.n);
        assert_true(i == 0 || p.start >= out.pieces.at[i - 1].start);
    }
    subwords_free(&out);
    return n;
}

static inline size_t count_pieces_of_run(const tokeniser *t, const char *repeated, size_t times)
{
    buffer text = {};
    for (size_t i = 0; i < times; i++)
        buffer_puts(&text, repeated);
    size_t n = count_pieces(t, buffer_slice(&text));
    buffer_free(&text);
    return n;
}

static inline void assert_refused(const char *file, const char *words)
{
    tokeniser *t;
    hld_error err;
    assert_int_equal(tokeniser_open(&t, ".", &err), HLD_ERR_MODEL);
    assert_null(t);
    assert_says(&err, file);
    assert_says(&err, words);
    assert_says(&err, "`hld pull ");
}

#endif
