/* GPT-2's tokeniser, which RoBERTa has too: byte-pair encoding of each word's UTF-8. */
#include <string.h>

#include "base/error.h"
#include "pretrained/subword/kind.h"
#include "text/ascii.h"
#include "text/properties.h"
#include "text/unicode.h"

typedef struct {
    merge_table merges;
    bool adds_space; /* Before a text that has none. */
} byte_pairs;

/* ---- Reading ---- */

static hld_status check_settings(json_object *root, const part_file *file, hld_error *err)
{
    json_object *model = json_member(root, "model");
    TRY(expect_type(root, "pre_tokenizer", "ByteLevel", file, err));
    const struct {
        bool is_set;
        const char *name;
    } others[] = {{json_member(root, "normalizer") != nullptr, "normalizer"},
                  {!json_flag(json_member(json_member(root, "pre_tokenizer"), "use_regex"), true),
                   "use_regex"},
                  {json_object_get_double(json_member(model, "dropout")) != 0, "dropout"},
                  {json_text(json_member(model, "continuing_subword_prefix")).n > 0,
                   "continuing_subword_prefix"},
                  {json_text(json_member(model, "end_of_word_suffix")).n > 0, "end_of_word_suffix"},
                  {json_flag(json_member(model, "ignore_merges"), false), "ignore_merges"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].is_set)
            return fail_unsupported(err, file, "its \"%s\" is not GPT-2's", others[i].name);
    return HLD_OK;
}

/* Of the token that `first` and `second` spell together. */
static bool find_id(uint32_t *out, json_object *entries, slice first, slice second)
{
    char token[MAX_ENTRY_BYTES + 1];
    size_t id = 0;
    if (first.n + second.n > MAX_ENTRY_BYTES)
        return false;
    memcpy(token, first.at, first.n);
    memcpy(token + first.n, second.at, second.n);
    token[first.n + second.n] = '\0';
    bool found = json_count(&id, json_member(entries, token), MAX_SUBWORD_ID);
    *out = (uint32_t)id;
    return found;
}

/* A byte that Latin-1 prints is written as that character, and the others as U+0100 onwards. */
static bool find_byte_ids(uint32_t *out, json_object *entries)
{
    for (unsigned byte = 0, spare = 0x100; byte < 0x100; byte++) {
        bool prints = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
        unsigned c = prints ? byte : spare++;
        char utf8[] = {(char)(c < 0x80 ? c : 0xC0 | c >> 6), (char)(0x80 | (c & 0x3F))};
        if (!find_id(&out[byte], entries, (slice){utf8, c < 0x80 ? 1 : 2}, slice_of("")))
            return false;
    }
    return true;
}

/* Older files have "a b" for ["a", "b"]. */
static bool add_merge(merge_table *table, json_object *entries, json_object *pair, size_t rank)
{
    slice right = json_text(pair), left = slice_take(&right, ' '), none = slice_of("");
    if (json_length(pair) == 2) {
        left = json_text(json_item(pair, 0));
        right = json_text(json_item(pair, 1));
    }
    uint32_t left_id, right_id, joined_id;
    if (!find_id(&left_id, entries, left, none) || !find_id(&right_id, entries, right, none) ||
        !find_id(&joined_id, entries, left, right))
        return false;
    merge_table_add(table, left_id, right_id, joined_id, rank);
    return true;
}

static hld_status read_byte_pairs(tokeniser *t, json_object *root, const part_file *file,
                                  hld_error *err)
{
    byte_pairs *b = t->model;
    TRY(check_settings(root, file, err));
    b->adds_space =
        json_flag(json_member(json_member(root, "pre_tokenizer"), "add_prefix_space"), true);
    json_object *entries = json_member(json_member(root, "model"), "vocab");
    json_object *merges = json_member(json_member(root, "model"), "merges");
    if (!json_object_is_type(entries, json_type_object) ||
        !json_object_is_type(merges, json_type_array))
        return fail_part_damaged(err, file, "its model lacks its tokens or its merges");
    struct json_object_iter entry;
    json_object_object_foreachC(entries, entry)
    {
        uint32_t id;
        TRY(read_id(&id, t, entry.val, file, err));
    }
    if (!find_byte_ids(b->merges.byte_ids, entries))
        return fail_unsupported(err, file, "it lacks a token for some byte");
    if (!merge_table_init(&b->merges, json_length(merges)))
        return fail_memory(err);
    for (size_t i = 0; i < json_length(merges); i++)
        if (!add_merge(&b->merges, entries, json_item(merges, i), i))
            return fail_part_damaged(err, file, "merge %zu does not join two tokens into a third",
                                     i + 1);
    return HLD_OK;
}

static void close_byte_pairs(void *model)
{
    byte_pairs *b = model;
    merge_table_free(&b->merges);
}

/* ---- Splitting ---- */

/* It only replaces what is not UTF-8. */
static void normalise(subword_scratch *out, const void *, slice text)
{
    for (size_t at = 0; at < text.n;) {
        size_t start = at;
        while (at < text.n && is_ascii(text.at[at]))
            at++;
        if (at > start)
            normal_text_add_ascii(&out->normal, (slice){text.at + start, at - start}, start);
        else
            normal_text_add_character(&out->normal, utf8_next(text, &at), start);
    }
}

typedef enum {
    LETTER,
    NUMBER,
    SPACE,
    OTHER
} role;

/* Of the character at `*at`, which it moves past. */
static inline role next_role(slice text, size_t *at)
{
    char byte = text.at[*at];
    if (is_ascii(byte)) {
        ++*at;
        if (is_letter(byte))
            return LETTER;
        return is_digit(byte) ? NUMBER : is_ascii_space(byte) ? SPACE : OTHER;
    }
    int32_t c = utf8_next(text, at);
    if (is_in_category_letter(c))
        return LETTER;
    return is_in_category_number(c) ? NUMBER : has_white_space_property(c) ? SPACE : OTHER;
}

static size_t contraction_length(slice text)
{
    static const char *const endings[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (size_t i = 0; text.at[0] == '\'' && i < COUNT_OF(endings); i++)
        if (slice_is((slice){text.at, MIN(text.n, strlen(endings[i]))}, endings[i]))
            return strlen(endings[i]);
    return 0;
}

/* GPT-2's pattern: a contraction, or ` ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`. */
static slice take_word(bool *is_spaced, slice *rest)
{
    size_t end = contraction_length(*rest), last = 0;
    *is_spaced = false;
    if (end > 0)
        return slice_cut(rest, end);
    role run = next_role(*rest, &end);
    if (rest->at[0] == ' ' && rest->n > 1) {
        last = end;
        run = next_role(*rest, &end);
        *is_spaced = run != SPACE;
    }
    for (size_t at = end; at < rest->n && next_role(*rest, &at) == run; end = at)
        last = end;
    bool leaves_last = run == SPACE && end < rest->n && last > 0;
    return slice_cut(rest, leaves_last ? last : end);
}

static bool split(const stretch *s, const void *model, slice normal)
{
    const byte_pairs *b = model;
    subword_scratch *scratch = s->out->scratch;
    size_t n_added = b->adds_space && normal.at[0] != ' ';
    slice text = n_added ? copy_after_space(&scratch->spaced, normal) : normal;
    for (slice rest = text; rest.n > 0;) {
        bool is_spaced;
        slice word = take_word(&is_spaced, &rest);
        if (!merge_word(&scratch->merged, &b->merges, word))
            return false;
        size_t offset = (size_t)(word.at - text.at), first = MAX(offset + is_spaced, n_added);
        const merge_symbol *symbols = scratch->merged.symbols.at;
        for (size_t at = 0; at < word.n; at = symbols[at].next) {
            size_t start = MAX(offset + at, first), end = MAX(offset + symbols[at].next, start + 1);
            slice piece = {normal.at + start - n_added, end - start};
            if (!stretch_add_piece(s, symbols[at].id, piece))
                return false;
        }
    }
    return text.n > 0;
}

const tokeniser_kind byte_pairs_kind = {.name = "BPE",
                                        .model_size = sizeof(byte_pairs),
                                        .read = read_byte_pairs,
                                        .close = close_byte_pairs,
                                        .normalise = normalise,
                                        .split = split};
