#include "pretrained/spacy/phrases.h"

#include <string.h>

#define WORD_SEPARATOR '\xFF' /* Never in UTF-8. */

static slice extend_key(buffer *key, slice word)
{
    if (key->n > 0)
        buffer_putc(key, WORD_SEPARATOR);
    buffer_add(key, word.at, word.n);
    return buffer_slice(key);
}

bool phrases_add(phrase_set *set, const split_text *phrase, phrase_scratch *scratch)
{
    scratch->key.n = 0;
    for (size_t i = 0; i < phrase->n; i++) {
        slice key = extend_key(&scratch->key, word_text(phrase->text.at, &phrase->words[i]));
        uint32_t number = 0;
        if (scratch->key.failed || !string_set_add(&set->openings, key, &number) ||
            (number == set->is_whole.n && !array_push(&set->is_whole, false)))
            return false;
        set->is_whole.at[number] |= i + 1 == phrase->n;
    }
    return true;
}

void phrases_free(phrase_set *set)
{
    string_set_free(&set->openings);
    free(set->is_whole.at);
}

void phrase_scratch_free(phrase_scratch *scratch)
{
    buffer_free(&scratch->key);
    free(scratch->matches.at);
    free(scratch->claimed.at);
    free(scratch->mended.at);
}

bool opens_phrase(const phrase_set *set, slice word)
{
    uint32_t number = 0;
    return string_set_find(&set->openings, word, &number);
}

/* As in spaCy, spaces between the words do not stop a match. */
static bool find_matches(phrase_scratch *s, const word_list *words, const char *text,
                         const phrase_set *set)
{
    s->matches.n = 0;
    for (uint32_t first = 0; first < words->n; first++) {
        if (!words->at[first].opens_phrase)
            continue;
        s->key.n = 0;
        for (uint32_t last = first, number = 0; last < words->n; last++) {
            slice key = extend_key(&s->key, word_text(text, &words->at[last]));
            if (!string_set_find(&set->openings, key, &number))
                break;
            const phrase_match match = {first, last - first + 1};
            if (set->is_whole.at[number] && !array_push(&s->matches, match))
                return false;
        }
    }
    return !s->key.failed;
}

static int leftmost_first(const void *a, const void *b)
{
    const phrase_match *x = a, *y = b;
    return (x->first > y->first) - (x->first < y->first);
}

static int longest_first(const void *a, const void *b)
{
    const phrase_match *x = a, *y = b;
    return x->n == y->n ? leftmost_first(a, b) : (x->n < y->n) - (x->n > y->n);
}

/* As in spaCy, even a match that loses keeps shorter ones from its words. */
static bool drop_overlaps(phrase_scratch *s, size_t n_words)
{
    if (!array_resize(&s->claimed, n_words))
        return false;
    bool *claimed = s->claimed.at;
    memset(claimed, 0, n_words * sizeof *claimed);
    qsort(s->matches.at, s->matches.n, sizeof(phrase_match), longest_first);
    size_t n_kept = 0;
    for (size_t i = 0; i < s->matches.n; i++) {
        phrase_match m = s->matches.at[i];
        if (!claimed[m.first] && !claimed[m.first + m.n - 1])
            s->matches.at[n_kept++] = m;
        memset(claimed + m.first, true, m.n * sizeof *claimed);
    }
    s->matches.n = n_kept;
    qsort(s->matches.at, s->matches.n, sizeof(phrase_match), leftmost_first);
    return true;
}

static bool copy_words(word_list *out, const word_list *words, size_t first, size_t end)
{
    if (!array_reserve(out, out->n + words->n - first + 1))
        return false;
    memcpy(out->at + out->n, words->at + first, (end - first) * sizeof *out->at);
    out->n += end - first;
    return true;
}

bool restore_special_cases(word_list *words, const char *text, const phrase_set *set,
                           const split_table *special_cases, phrase_scratch *scratch)
{
    if (!find_matches(scratch, words, text, set))
        return false;
    if (scratch->matches.n == 0)
        return true;
    if (!drop_overlaps(scratch, words->n))
        return false;
    word_list *mended = &scratch->mended;
    mended->n = 0;
    size_t done = 0;
    for (size_t i = 0; i < scratch->matches.n; i++) {
        phrase_match m = scratch->matches.at[i];
        uint32_t start = words->at[m.first].start, end = words->at[m.first + m.n - 1].end, number;
        if (!splits_find(&number, special_cases, (slice){text + start, end - start}))
            continue;
        if (!copy_words(mended, words, done, m.first) ||
            !splits_copy(mended, special_cases, number, start))
            return false;
        done = m.first + m.n;
    }
    if (!copy_words(mended, words, done, words->n))
        return false;
    word_list spare = *words;
    *words = *mended;
    *mended = spare;
    return true;
}
