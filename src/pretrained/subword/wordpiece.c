/* BERT's tokeniser. */
#include <string.h>

#include "base/error.h"
#include "pretrained/subword/kind.h"
#include "text/unicode.h"

typedef struct {
    bert_rules rules;
    uint32_t unknown_id;
    size_t max_word_length; /* In code points; a longer word is unknown. */
    vocabulary starts, continuations;
} wordpiece;

static hld_status read_model(tokeniser *t, json_object *model, const part_file *file,
                             hld_error *err)
{
    wordpiece *w = t->model;
    json_object *entries = json_member(model, "vocab");
    json_object *prefix = json_member(model, "continuing_subword_prefix");
    json_object *unknown = json_member(entries, json_text(json_member(model, "unk_token")).at);
    if (!unknown || !json_object_is_type(prefix, json_type_string) ||
        !json_count(&w->max_word_length, json_member(model, "max_input_chars_per_word"), SIZE_MAX))
        return fail_part_damaged(err, file, "its model lacks a setting or the unknown token");
    TRY(read_id(&w->unknown_id, t, unknown, file, err));

    slice mark = json_text(prefix);
    struct json_object_iter entry;
    json_object_object_foreachC(entries, entry)
    {
        uint32_t id;
        slice string = slice_of(entry.key);
        TRY(read_id(&id, t, entry.val, file, err));
        TRY(vocabulary_add(&w->starts, string, id, file, err));
        if (string.n > mark.n && memcmp(slice_cut(&string, mark.n).at, mark.at, mark.n) == 0)
            TRY(vocabulary_add(&w->continuations, string, id, file, err));
    }
    return HLD_OK;
}

static hld_status read_wordpiece(tokeniser *t, json_object *root, const part_file *file,
                                 hld_error *err)
{
    wordpiece *w = t->model;
    TRY(expect_type(root, "normalizer", "BertNormalizer", file, err));
    TRY(expect_type(root, "pre_tokenizer", "BertPreTokenizer", file, err));
    json_object *rules = json_member(root, "normalizer");
    w->rules.clean = json_flag(json_member(rules, "clean_text"), true);
    w->rules.space_ideographs = json_flag(json_member(rules, "handle_chinese_chars"), true);
    w->rules.lower = json_flag(json_member(rules, "lowercase"), true);
    w->rules.strip_accents = json_flag(json_member(rules, "strip_accents"), w->rules.lower);
    return read_model(t, json_member(root, "model"), file, err);
}

static void close_wordpiece(void *model)
{
    wordpiece *w = model;
    vocabulary_free(&w->starts);
    vocabulary_free(&w->continuations);
}

static void normalise(subword_scratch *out, const void *model, slice text)
{
    const wordpiece *w = model;
    bert_normalise(&out->normal, &out->marks, text, w->rules);
}

/* The longest piece each time. If any part of the word has none, all of it is unknown. */
static bool split_word(const stretch *s, const wordpiece *w, slice word)
{
    size_t n_before = s->out->pieces.n;
    bool known = word.n <= w->max_word_length || utf8_length(word) <= w->max_word_length;
    for (slice rest = word; known && rest.n > 0;) {
        uint32_t id;
        size_t n = vocabulary_match(&id, rest.n == word.n ? &w->starts : &w->continuations, rest);
        known = n > 0;
        if (known && !stretch_add_piece(s, id, slice_cut(&rest, n)))
            return false;
    }
    if (known)
        return true;
    s->out->pieces.n = n_before;
    return stretch_add_piece(s, w->unknown_id, word);
}

static bool split(const stretch *s, const void *model, slice normal)
{
    for (slice word; (word = bert_take_word(&normal)).n > 0;)
        if (!split_word(s, model, word))
            return false;
    return true;
}

const tokeniser_kind wordpiece_kind = {.name = "WordPiece",
                                       .model_size = sizeof(wordpiece),
                                       .read = read_wordpiece,
                                       .close = close_wordpiece,
                                       .normalise = normalise,
                                       .split = split};
