#include "pretrained/spacy/affixes.h"

#include "text/unicode.h"

#define SUFFIX_WINDOW_BYTES 32

hld_status affix_rules_read(affix_rules *rules, spacy_folder *f, packed tokeniser)
{
    TRY(python_regex_read(&rules->prefix, f, tokeniser, "prefix_search", true));
    TRY(python_regex_read(&rules->suffix, f, tokeniser, "suffix_search", false));
    TRY(python_regex_read(&rules->infix, f, tokeniser, "infix_finditer", false));
    TRY(python_regex_read(&rules->whole, f, tokeniser, "token_match", true));
    return python_regex_read(&rules->url, f, tokeniser, "url_match", true);
}

void affix_rules_free(affix_rules *rules)
{
    python_regex_free(rules->prefix);
    python_regex_free(rules->suffix);
    python_regex_free(rules->infix);
    python_regex_free(rules->whole);
    python_regex_free(rules->url);
}

static bool matches(chunk_splitter *s, const python_regex *regex, slice string)
{
    regex_match match;
    return regex_find(&match, s->runner, regex, string, 0, false);
}

static bool is_special(const chunk_splitter *s, slice string)
{
    uint32_t number = 0;
    return splits_find(&number, s->special_cases, string);
}

static size_t prefix_length(chunk_splitter *s, slice string)
{
    regex_match match;
    return regex_find(&match, s->runner, s->rules->prefix, string, 0, false) ? match.end : 0;
}

/* Searching the whole string for each of many suffixes would take quadratic time. So only its end
 * is searched, and more of it while the match, such as a run of dots, fills what was. */
static size_t suffix_length(chunk_splitter *s, slice string)
{
    for (size_t window = SUFFIX_WINDOW_BYTES;; window *= 2) {
        size_t from = string.n - MIN(window, string.n);
        while (from > 0 && utf8_is_continuation(string.at[from]))
            from--;
        regex_match match;
        if (!regex_find(&match, s->runner, s->rules->suffix, string, from, false))
            return 0;
        if (match.start > from || from == 0)
            return match.end == string.n ? match.end - match.start : 0;
    }
}

bool has_affix(chunk_splitter *s, slice string)
{
    return prefix_length(s, string) > 0 || suffix_length(s, string) > 0 ||
           matches(s, s->rules->infix, string);
}

/* Adds nothing for an empty string. */
static bool add_word(word_list *out, const char *text, slice string)
{
    uint32_t start = (uint32_t)(string.at - text);
    const spacy_word word = {.start = start, .end = start + (uint32_t)string.n};
    return string.n == 0 || array_push(out, word);
}

/* Takes prefixes to `out` and suffixes to `s->suffixes`, a pair at a time, until none is left or
 * the rest is a special case. */
static bool strip_affixes(word_list *out, slice *rest, chunk_splitter *s, const char *text)
{
    while (rest->n > 0 && !matches(s, s->rules->whole, *rest) && !is_special(s, *rest)) {
        slice after_prefix = *rest;
        slice prefix = slice_cut(&after_prefix, prefix_length(s, *rest));
        size_t n_suffix = is_special(s, after_prefix) ? 0 : suffix_length(s, after_prefix);
        if (n_suffix > 0 && is_special(s, (slice){rest->at, rest->n - n_suffix}))
            prefix.n = 0;
        if (prefix.n + n_suffix == 0)
            break;
        slice_cut(rest, prefix.n);
        rest->n -= n_suffix;
        if (!add_word(out, text, prefix) ||
            !add_word(&s->suffixes, text, (slice){rest->at + rest->n, n_suffix}))
            return false;
    }
    return true;
}

static bool split_at_infixes(word_list *out, chunk_splitter *s, const char *text, slice core)
{
    size_t done = 0;
    regex_match m = {0, 0};
    for (bool was_empty = false; regex_find(&m, s->runner, s->rules->infix, core, m.end, was_empty);
         was_empty = m.start == m.end) {
        if (m.start == 0)
            continue;
        if (!add_word(out, text, (slice){core.at + done, m.start - done}) ||
            !add_word(out, text, (slice){core.at + m.start, m.end - m.start}))
            return false;
        done = m.end;
    }
    return add_word(out, text, (slice){core.at + done, core.n - done});
}

static bool split_core(word_list *out, chunk_splitter *s, const char *text, slice core)
{
    uint32_t special = 0;
    if (splits_find(&special, s->special_cases, core))
        return splits_copy(out, s->special_cases, special, (uint32_t)(core.at - text));
    /* Most words have no infix, and that is the quickest test. */
    if (!matches(s, s->rules->infix, core) || matches(s, s->rules->whole, core) ||
        matches(s, s->rules->url, core))
        return add_word(out, text, core);
    return split_at_infixes(out, s, text, core);
}

bool split_chunk(word_list *out, chunk_splitter *s, const char *text, slice chunk)
{
    s->suffixes.n = 0;
    if (!strip_affixes(out, &chunk, s, text) || !split_core(out, s, text, chunk))
        return false;
    for (size_t i = s->suffixes.n; i-- > 0;) {
        if (!array_push(out, s->suffixes.at[i]))
            return false;
    }
    return true;
}
