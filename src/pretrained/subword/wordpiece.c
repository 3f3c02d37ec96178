#include "pretrained/subword/wordpiece.h"

#include <string.h>

#include "base/error.h"
#include "pretrained/hub/json.h"
#include "pretrained/subword/bert_text.h"
#include "pretrained/subword/vocabulary.h"
#include "text/ascii.h"
#include "text/unicode.h"

#define MAX_ID ((size_t)1 << 24)

struct wordpiece {
    wordpiece_facts facts;
    bert_rules rules;
    size_t max_word_length; /* In code points; a longer word is unknown. */
    vocabulary starts, continuations;
    vocabulary raw_added, normalised_added; /* Found anywhere: before normalising, and after. */
};

/* ---- Reading tokenizer.json ---- */

#define fail_unsupported(err, file, ...)                                                           \
    fail_part_unsupported(err, file, EXAMPLE_ENCODER, __VA_ARGS__)

static hld_status expect_type(json_object *root, const char *stage, const char *type,
                              const part_file *file, hld_error *err)
{
    json_object *settings = json_member(root, stage);
    slice found = json_text(json_member(settings, "type"));
    /* BERT's own files are from before models named their type. */
    if (found.n == 0 && json_member(settings, "max_input_chars_per_word"))
        found = slice_of("WordPiece");
    if (!slice_is(found, type))
        return fail_unsupported(err, file, "its %s is \"%.40s\", not %s", stage, found.at, type);
    return HLD_OK;
}

static hld_status add_entry(wordpiece *w, vocabulary *v, slice string, json_object *id,
                            const part_file *file, hld_error *err)
{
    size_t number;
    if (!json_count(&number, id, MAX_ID) || string.n > MAX_ENTRY_BYTES)
        return fail_part_damaged(err, file, "a token is too long or has no valid id");
    for (size_t at = 0; at < string.n;)
        if (utf8_next(string, &at) < 0)
            return fail_part_damaged(err, file, "a token is not UTF-8");
    w->facts.vocabulary_size = MAX(w->facts.vocabulary_size, number + 1);
    return vocabulary_add(v, string, (uint32_t)number) ? HLD_OK : fail_memory(err);
}

static hld_status read_model(wordpiece *w, json_object *model, const part_file *file,
                             hld_error *err)
{
    json_object *entries = json_member(model, "vocab");
    json_object *prefix = json_member(model, "continuing_subword_prefix");
    json_object *unknown = json_member(entries, json_text(json_member(model, "unk_token")).at);
    size_t unknown_id;
    if (!json_count(&unknown_id, unknown, MAX_ID) ||
        !json_object_is_type(prefix, json_type_string) ||
        !json_count(&w->max_word_length, json_member(model, "max_input_chars_per_word"), SIZE_MAX))
        return fail_part_damaged(err, file, "its model lacks a setting or the unknown token");
    w->facts.unknown_id = (uint32_t)unknown_id;

    slice mark = json_text(prefix);
    struct json_object_iter entry;
    json_object_object_foreachC(entries, entry)
    {
        slice string = slice_of(entry.key);
        TRY(add_entry(w, &w->starts, string, entry.val, file, err));
        if (string.n > mark.n && memcmp(slice_cut(&string, mark.n).at, mark.at, mark.n) == 0)
            TRY(add_entry(w, &w->continuations, string, entry.val, file, err));
    }
    return HLD_OK;
}

/* "lstrip" and "rstrip" only give a token the white space beside it, which no piece has. */
static hld_status read_added_token(wordpiece *w, bert_text *scratch, json_object *token,
                                   const part_file *file, hld_error *err)
{
    slice content = json_text(json_member(token, "content"));
    json_object *id = json_member(token, "id");
    if (json_flag(json_member(token, "single_word"), false))
        return fail_unsupported(err, file, "an added token has \"single_word\"");
    if (!json_flag(json_member(token, "normalized"), false))
        return add_entry(w, &w->raw_added, content, id, file, err);
    if (!bert_normalise(scratch, content, w->rules))
        return fail_memory(err);
    return add_entry(w, &w->normalised_added, buffer_slice(&scratch->bytes), id, file, err);
}

/* The id that a post-processor puts at one end of a text: at `place` in a template of three. */
static bool read_end(uint32_t *out, const wordpiece *w, json_object *processor, const char *name,
                     size_t place)
{
    json_object *id = json_item(json_member(processor, name), 1);
    json_object *template = json_member(processor, "single");
    if (json_length(template) == 3) {
        json_object *token = json_member(json_item(template, place), "SpecialToken");
        json_object *meaning = json_member(json_member(processor, "special_tokens"),
                                           json_text(json_member(token, "id")).at);
        id = json_item(json_member(meaning, "ids"), 0);
    }
    size_t number;
    bool found = json_count(&number, id, w->facts.vocabulary_size - 1);
    *out = (uint32_t)number;
    return found;
}

static hld_status read_tokeniser(wordpiece *w, bert_text *scratch, json_object *root,
                                 const part_file *file, hld_error *err)
{
    TRY(expect_type(root, "model", "WordPiece", file, err));
    TRY(expect_type(root, "normalizer", "BertNormalizer", file, err));
    TRY(expect_type(root, "pre_tokenizer", "BertPreTokenizer", file, err));
    json_object *rules = json_member(root, "normalizer");
    w->rules.clean = json_flag(json_member(rules, "clean_text"), true);
    w->rules.space_ideographs = json_flag(json_member(rules, "handle_chinese_chars"), true);
    w->rules.lower = json_flag(json_member(rules, "lowercase"), true);
    w->rules.strip_accents = json_flag(json_member(rules, "strip_accents"), w->rules.lower);

    TRY(read_model(w, json_member(root, "model"), file, err));
    json_object *added = json_member(root, "added_tokens");
    for (size_t i = 0; i < json_length(added); i++)
        TRY(read_added_token(w, scratch, json_item(added, i), file, err));
    json_object *processor = json_member(root, "post_processor");
    if (!read_end(&w->facts.first_id, w, processor, "cls", 0) ||
        !read_end(&w->facts.last_id, w, processor, "sep", 2))
        return fail_unsupported(err, file, "it does not put one token at each end of a text");
    w->facts.digest = part_file_digest(file);
    return HLD_OK;
}

hld_status wordpiece_open(wordpiece **out, const char *folder, hld_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_memory(err);
    part_file file;
    json_object *root = nullptr;
    bert_text scratch = {};
    hld_status status = part_file_open(&file, folder, "tokenizer.json", err);
    if (status == HLD_OK)
        status = json_from_part(&root, &file, err);
    if (status == HLD_OK)
        status = read_tokeniser(*out, &scratch, root, &file, err);
    bert_text_free(&scratch);
    json_object_put(root);
    part_file_close(&file);
    if (status != HLD_OK) {
        wordpiece_close(*out);
        *out = nullptr;
    }
    return status;
}

void wordpiece_close(wordpiece *tokeniser)
{
    if (!tokeniser)
        return;
    vocabulary_free(&tokeniser->starts);
    vocabulary_free(&tokeniser->continuations);
    vocabulary_free(&tokeniser->raw_added);
    vocabulary_free(&tokeniser->normalised_added);
    free(tokeniser);
}

const wordpiece_facts *wordpiece_about(const wordpiece *tokeniser)
{
    return &tokeniser->facts;
}

/* ---- Splitting ---- */

/* A stretch of the text that has no raw added token, and whose normal form is in `out`. */
typedef struct {
    subwords *out;
    const wordpiece *tokeniser;
    slice text;
    size_t offset;
} stretch;

static bool add_piece(const stretch *s, uint32_t id, slice normalised)
{
    const bert_text *whole = s->out->normalised;
    const uint32_t *origins = whole->origins.at + (normalised.at - whole->bytes.at);
    size_t end = origins[normalised.n - 1];
    if (is_ascii(s->text.at[end]))
        end++;
    else
        utf8_next(s->text, &end);
    subword piece = {id, (uint32_t)(s->offset + origins[0]), (uint32_t)(s->offset + end)};
    return array_push(&s->out->pieces, piece);
}

/* The longest piece each time. If any part of the word has none, all of it is unknown. */
static bool split_word(const stretch *s, slice word)
{
    const wordpiece *w = s->tokeniser;
    size_t n_before = s->out->pieces.n;
    bool known = word.n <= w->max_word_length || utf8_length(word) <= w->max_word_length;
    for (slice rest = word; known && rest.n > 0;) {
        uint32_t id;
        size_t n = vocabulary_match(&id, rest.n == word.n ? &w->starts : &w->continuations, rest);
        known = n > 0;
        if (known && !add_piece(s, id, slice_cut(&rest, n)))
            return false;
    }
    if (known)
        return true;
    s->out->pieces.n = n_before;
    return add_piece(s, w->facts.unknown_id, word);
}

static bool split_stretch(const stretch *s)
{
    if (!bert_normalise(s->out->normalised, s->text, s->tokeniser->rules))
        return false;
    for (slice rest = buffer_slice(&s->out->normalised->bytes); rest.n > 0;) {
        uint32_t id;
        size_t length;
        slice words =
            vocabulary_take_unmatched(&id, &length, &s->tokeniser->normalised_added, &rest);
        for (slice word; (word = bert_take_word(&words)).n > 0;)
            if (!split_word(s, word))
                return false;
        if (length > 0 && !add_piece(s, id, slice_cut(&rest, length)))
            return false;
    }
    return true;
}

bool wordpiece_split(subwords *out, const wordpiece *tokeniser, slice text)
{
    out->pieces.n = 0;
    if (!out->normalised && !(out->normalised = calloc(1, sizeof *out->normalised)))
        return false;
    for (slice rest = text; rest.n > 0;) {
        uint32_t id;
        size_t length;
        stretch s = {.out = out, .tokeniser = tokeniser, .offset = text.n - rest.n};
        s.text = vocabulary_take_unmatched(&id, &length, &tokeniser->raw_added, &rest);
        if (!split_stretch(&s))
            return false;
        uint32_t start = (uint32_t)(text.n - rest.n);
        if (length > 0 && !array_push(&out->pieces, (subword){id, start, start + (uint32_t)length}))
            return false;
        slice_cut(&rest, length);
    }
    return true;
}

void subwords_free(subwords *s)
{
    if (s->normalised)
        bert_text_free(s->normalised);
    free(s->normalised);
    free(s->pieces.at);
    *s = (subwords){};
}
