#include "pretrained/spacy/tokeniser.h"

#include <string.h>

#include "pretrained/spacy/ids.h"
#include "text/python_str.h"
#include "text/unicode.h"

#define MAX_SPECIAL_CASE_BYTES 256

/* The cache of chunks is emptied when it holds this much. */
#define MAX_SEEN_WORDS (1 << 17)
#define MAX_SEEN_BYTES (1 << 20)

static bool is_printable_ascii(char c)
{
    return (unsigned char)(c - '!') <= '~' - '!';
}

/* The length of the run of white space, or of other characters, that `text` starts with. It ends
 * before any bytes that are not UTF-8. */
static size_t run_length(slice text, bool of_spaces)
{
    size_t end = 0, limit = MIN(text.n, MAX_CHUNK_BYTES);
    while (end < limit) {
        size_t next = end + 1;
        bool is_space = text.at[end] == ' ';
        if (!is_space && !is_printable_ascii(text.at[end])) {
            next = end;
            int32_t c = utf8_next(text, &next);
            if (c < 0)
                break;
            is_space = python_isspace(c);
        }
        if (is_space != of_spaces)
            break;
        end = next;
    }
    return end;
}

static bool is_all_space(slice text)
{
    return run_length(text, true) == text.n;
}

static bool add_chunk(tokeniser_state *s, const char *text, slice chunk)
{
    uint32_t number = 0, offset = (uint32_t)(chunk.at - text);
    if (splits_find(&number, &s->seen, chunk))
        return splits_copy(&s->words, &s->seen, number, offset);
    size_t first = s->words.n;
    if (!split_chunk(&s->words, &s->splitter, text, chunk))
        return false;
    for (spacy_word *word = s->words.at + first; word < s->words.at + s->words.n; word++) {
        word->is_space = is_all_space(word_text(text, word));
        word->opens_phrase = opens_phrase(s->phrases, word_text(text, word));
    }
    if (s->seen.words.n > MAX_SEEN_WORDS || s->seen.strings.bytes.n > MAX_SEEN_BYTES)
        splits_free(&s->seen);
    return splits_add(&s->seen, chunk, offset, s->words.at + first, s->words.n - first);
}

static hld_status split_chunks(tokeniser_state *s, slice text, hld_error *err)
{
    s->words.n = 0;
    for (slice rest = text; rest.n > 0;) {
        size_t n_letters = run_length(rest, false);
        slice chunk = slice_cut(&rest, n_letters > 0 ? n_letters : run_length(rest, true));
        if (chunk.n == 0)
            return fail(err, HLD_ERR_INPUT, "the text is not UTF-8");
        if (!add_chunk(s, text.at, chunk))
            return fail_memory(err);
        if (n_letters > 0 && rest.n > 0 && rest.at[0] == ' ')
            slice_cut(&rest, 1);
    }
    return HLD_OK;
}

hld_status spacy_tokenise(split_text *out, tokeniser_state *s, slice text, hld_error *err)
{
    hld_status status = split_chunks(s, text, err);
    if (regex_gave_up(s->splitter.runner)) {
        splits_free(&s->seen);
        return fail(err, HLD_ERR_INPUT, "the spaCy pipeline's patterns take too long on this text");
    }
    TRY(status);
    if (!restore_special_cases(&s->words, text.at, s->phrases, s->splitter.special_cases,
                               &s->scratch))
        return fail_memory(err);
    *out = (split_text){text, s->words.at, s->words.n};
    return HLD_OK;
}

bool tokeniser_state_init(tokeniser_state *s, const spacy_tokeniser *t)
{
    s->phrases = &t->phrases;
    s->splitter = (chunk_splitter){&t->affixes, &t->special_cases, regex_runner_new(), {0}};
    return s->splitter.runner != nullptr;
}

void tokeniser_state_free(tokeniser_state *s)
{
    regex_runner_free(s->splitter.runner);
    free(s->splitter.suffixes.at);
    splits_free(&s->seen);
    phrase_scratch_free(&s->scratch);
    free(s->words.at);
}

/* A special case's attributes go by name or by number. */
static slice case_attribute(packed attributes, uint64_t symbol)
{
    for (size_t i = 0; i < packed_length(attributes); i++) {
        packed key = packed_key(attributes, i);
        if (packed_integer(key, 0) == symbol ||
            slice_is_any_case(packed_bytes(key), spacy_symbol_name(symbol)))
            return packed_bytes(packed_item(attributes, i));
    }
    return (slice){nullptr, 0};
}

/* Whether the words are a way to split the string. */
static bool read_case_words(spacy_word *words, packed listed, slice string, const phrase_set *set)
{
    uint32_t start = 0;
    for (size_t i = 0; i < packed_length(listed); i++) {
        slice text = case_attribute(packed_item(listed, i), SYMBOL_ORTH);
        if (text.n == 0 || text.n > string.n - start || utf8_is_continuation(text.at[0]) ||
            memcmp(text.at, string.at + start, text.n) != 0)
            return false;
        uint64_t norm = spacy_string_id(case_attribute(packed_item(listed, i), SYMBOL_NORM));
        uint32_t end = start + (uint32_t)text.n;
        words[i] = (spacy_word){norm, start, end, is_all_space(text), opens_phrase(set, text)};
        start = end;
    }
    return start == string.n;
}

static hld_status read_special_cases(spacy_tokeniser *t, spacy_folder *f, packed cases)
{
    for (size_t i = 0; i < packed_length(cases); i++) {
        slice string = packed_bytes(packed_key(cases, i));
        spacy_word words[MAX_SPECIAL_CASE_BYTES];
        uint32_t number = 0;
        if (splits_find(&number, &t->special_cases, string) ||
            !read_case_words(words, packed_item(cases, i), string, &t->phrases))
            return fail_damaged(f, "the special case '%.*s' is malformed", QUOTED(string));
        if (!splits_add(&t->special_cases, string, 0, words, packed_length(packed_item(cases, i))))
            return fail_memory(f->err);
    }
    return HLD_OK;
}

/* Splits each special case as if there were none. Checks their strings too. */
static hld_status list_phrases(spacy_tokeniser *t, tokeniser_state *s, spacy_folder *f,
                               packed cases, bool only_with_affixes)
{
    for (size_t i = 0; i < packed_length(cases); i++) {
        slice string = packed_bytes(packed_key(cases, i));
        if (string.n > MAX_SPECIAL_CASE_BYTES)
            return fail_unsupported(f, "a special case has over %d bytes", MAX_SPECIAL_CASE_BYTES);
        hld_status status = split_chunks(s, string, f->err);
        if (status == HLD_ERR_INPUT || string.n == 0)
            return fail_damaged(f, "a special case is not text");
        TRY(status);
        if (only_with_affixes && !has_affix(&s->splitter, string) &&
            !memchr(string.at, ' ', string.n))
            continue;
        const split_text phrase = {string, s->words.at, s->words.n};
        if (!phrases_add(&t->phrases, &phrase, &s->scratch))
            return fail_memory(f->err);
    }
    if (regex_gave_up(s->splitter.runner))
        return fail_unsupported(f, "its patterns take too long");
    return HLD_OK;
}

hld_status spacy_tokeniser_read(spacy_tokeniser *t, spacy_folder *f)
{
    packed root = nullptr;
    TRY(folder_read_packed(&root, f, "tokenizer"));
    packed cases = packed_member(root, "exceptions");
    if (!packed_is_map(cases))
        return fail_unsupported(f, "it is not a tokeniser that works by rules");
    TRY(affix_rules_read(&t->affixes, f, root));
    packed faster = packed_member(root, "faster_heuristics");
    tokeniser_state s = {};
    hld_status status = tokeniser_state_init(&s, t)
                            ? list_phrases(t, &s, f, cases, !faster || packed_is_true(faster))
                            : fail_memory(f->err);
    tokeniser_state_free(&s);
    TRY(status);
    return read_special_cases(t, f, cases);
}

void spacy_tokeniser_free(spacy_tokeniser *t)
{
    affix_rules_free(&t->affixes);
    splits_free(&t->special_cases);
    phrases_free(&t->phrases);
}
