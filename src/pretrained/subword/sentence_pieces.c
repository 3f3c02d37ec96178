/* The tokeniser of DeBERTa-v3 and XLM-R: a character map, words that start at spaces, and a unigram
 * model. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "pretrained/subword/kind.h"
#include "text/properties.h"
#include "text/unicode.h"

/* ---- Reading ---- */

/* Of a stage that is null, one step, or a sequence of them in its member `list`. */
static json_object *step_of(json_object *stage, const char *list, size_t index)
{
    if (slice_is(type_of(stage), "Sequence"))
        return json_item(json_member(stage, list), index);
    return index == 0 ? stage : nullptr;
}

static bool member_is(json_object *object, const char *name, const char *text)
{
    return slice_is(json_text(json_member(object, name)), text);
}

static hld_status read_normaliser(unigram *u, json_object *step, const part_file *file,
                                  hld_error *err)
{
    slice type = type_of(step);
    bool has_map = u->map.trie.n > 0;
    if (slice_is(type, "Precompiled") && !has_map && !u->rules.collapses_spaces)
        return character_map_read_base64(
            &u->map, json_text(json_member(step, "precompiled_charsmap")), file, err);
    if (slice_is(type, "Strip")) {
        stripped_ends *ends = has_map ? &u->rules.after_map : &u->rules.before_map;
        ends->left |= json_flag(json_member(step, "strip_left"), true);
        ends->right |= json_flag(json_member(step, "strip_right"), true);
        return HLD_OK;
    }
    if (slice_is(type, "Replace") && member_is(json_member(step, "pattern"), "Regex", " {2,}") &&
        member_is(step, "content", " ")) {
        u->rules.collapses_spaces = true;
        return HLD_OK;
    }
    return fail_unsupported(err, file, "its normalizer has a \"%.40s\" that DeBERTa-v3's has not",
                            type.at);
}

static hld_status read_pre_tokeniser(unigram *u, json_object *stage, const part_file *file,
                                     hld_error *err)
{
    size_t n = 0;
    json_object *step = step_of(stage, "pretokenizers", n++);
    u->rules.drops_white_space = slice_is(type_of(step), "WhitespaceSplit");
    if (u->rules.drops_white_space)
        step = step_of(stage, "pretokenizers", n++);
    if (!slice_is(type_of(step), "Metaspace") || step_of(stage, "pretokenizers", n))
        return fail_unsupported(
            err, file, "its pre_tokenizer is not Metaspace, alone or after WhitespaceSplit");
    if (!member_is(step, "replacement", SPACE_MARK) ||
        !json_flag(json_member(step, "split"), true) ||
        !json_flag(json_member(step, "add_prefix_space"), true) ||
        (json_member(step, "prepend_scheme") && !member_is(step, "prepend_scheme", "always")))
        return fail_unsupported(err, file, "its Metaspace does not start every word with U+2581");
    return HLD_OK;
}

static hld_status read_model(unigram *u, json_object *model, const part_file *file, hld_error *err)
{
    if (json_flag(json_member(model, "byte_fallback"), false))
        return fail_unsupported(err, file, "its model has \"byte_fallback\"");
    json_object *entries = json_member(model, "vocab");
    for (size_t i = 0; i < json_length(entries); i++) {
        json_object *entry = json_item(entries, i), *score = json_item(entry, 1);
        TRY(unigram_add(u, json_text(json_item(entry, 0)),
                        score ? json_object_get_double(score) : NAN, file, err));
    }
    size_t unknown_id;
    if (!json_count(&unknown_id, json_member(model, "unk_id"), MAX_SUBWORD_ID) ||
        unknown_id >= u->scores.n)
        return fail_part_damaged(err, file, "its model lacks the unknown token");
    u->unknown_id = (uint32_t)unknown_id;
    return HLD_OK;
}

static hld_status read_sentence_pieces(tokeniser *t, json_object *root, const part_file *file,
                                       hld_error *err)
{
    unigram *u = t->model;
    json_object *normaliser = json_member(root, "normalizer"), *step;
    for (size_t i = 0; (step = step_of(normaliser, "normalizers", i)); i++)
        TRY(read_normaliser(u, step, file, err));
    TRY(read_pre_tokeniser(u, json_member(root, "pre_tokenizer"), file, err));
    TRY(read_model(u, json_member(root, "model"), file, err));
    t->facts.vocabulary_size = u->scores.n;
    return HLD_OK;
}

static void close_sentence_pieces(void *model)
{
    unigram_free(model);
}

/* ---- Splitting ---- */

static slice strip(slice text, stripped_ends ends)
{
    text = ends.left ? strip_left(text) : text;
    return ends.right ? strip_right(text) : text;
}

/* Cuts the text down to `kept`, which is part of it. */
static void keep_only(normal_text *text, slice kept, bool collapses_spaces)
{
    char *bytes = text->bytes.at;
    size_t start = (size_t)(kept.at - bytes), n = 0;
    for (size_t i = start; i < start + kept.n; i++) {
        if (collapses_spaces && bytes[i] == ' ' && n > 0 && bytes[n - 1] == ' ')
            continue;
        bytes[n] = bytes[i];
        text->origins.at[n++] = text->origins.at[i];
    }
    text->bytes.n = text->origins.n = n;
}

static void normalise(subword_scratch *out, const void *model, slice text)
{
    const unigram *u = model;
    slice kept = strip(text, u->rules.before_map);
    size_t start = (size_t)(kept.at - text.at);
    character_map_apply(&out->normal, &u->map, (slice){text.at, start + kept.n}, start);
    if (out->normal.bytes.n > 0 && !out->normal.bytes.failed)
        keep_only(&out->normal, strip(buffer_slice(&out->normal.bytes), u->rules.after_map),
                  u->rules.collapses_spaces);
}

static size_t space_length(slice text)
{
    return text.at[0] == ' ' ? 1 : starts_with_space_mark(text) ? strlen(SPACE_MARK) : 0;
}

static slice take_word(slice *rest, unigram_rules rules)
{
    size_t end = 0;
    for (size_t at = 0; at < rest->n; end = at) {
        if (space_length((slice){rest->at + at, rest->n - at}) > 0)
            break;
        if (!rules.drops_white_space)
            at++;
        else if (has_white_space_property(utf8_next(*rest, &at)))
            break;
    }
    return slice_cut(rest, end);
}

/* The model sees a space before every word, even where the text has none. */
static bool split_word(const stretch *s, const unigram *u, slice space, slice word)
{
    subword_scratch *scratch = s->out->scratch;
    slice spaced = copy_after_space(&scratch->spaced, word);
    if (spaced.n == 0 || !unigram_split_word(&scratch->path, u, spaced))
        return false;
    for (size_t i = 0, at = 0; i < scratch->path.n; i++) {
        unigram_step step = scratch->path.at[i];
        size_t start = MAX(at, 1), end = MAX(at + step.length, start + 1);
        slice piece = word.n > 0 ? (slice){word.at + start - 1, end - start} : space;
        if (!stretch_add_piece(s, step.id, piece))
            return false;
        at += step.length;
    }
    return true;
}

static bool split(const stretch *s, const void *model, slice normal)
{
    const unigram *u = model;
    while ((normal = strip(normal, (stripped_ends){.left = u->rules.drops_white_space})).n > 0) {
        slice space = slice_cut(&normal, space_length(normal));
        if (!split_word(s, u, space, take_word(&normal, u->rules)))
            return false;
    }
    return true;
}

const tokeniser_kind sentence_pieces_kind = {.name = "Unigram",
                                             .model_size = sizeof(unigram),
                                             .read = read_sentence_pieces,
                                             .close = close_sentence_pieces,
                                             .normalise = normalise,
                                             .split = split};
