#include "report/evidence.h"

#include <math.h>
#include <string.h>

#include "text/unicode.h"

#define PHRASE_TOKENS 4
#define MAX_PHRASE_BYTES 80

static double evidence_at(const hld_result *r, size_t level, size_t token)
{
    if (level != ALL_LEVELS)
        return r->evidence[level * r->n_tokens + token];
    double sum = 0;
    for (size_t each = 0; each < r->n_levels; each++)
        sum += r->evidence[each * r->n_tokens + token];
    return sum;
}

/* With its neighbours', since it is phrases that tell, and single words flicker. */
static inline double evidence_around(const hld_result *r, size_t level, size_t token)
{
    static const double weights[] = {1, 2, 3, 2, 1};
    const size_t reach = COUNT_OF(weights) / 2;
    const double *row = r->evidence + level * r->n_tokens;
    double sum = 0;
    for (size_t k = 0; k < COUNT_OF(weights); k++)
        if (token + k - reach < r->n_tokens) /* Before the first, it wraps. */
            sum += weights[k] * row[token + k - reach];
    return sum;
}

shader shader_for(const hld_result *r)
{
    double of_levels = 0, of_sums = 0;
    for (size_t token = 0; token < r->n_tokens; token++) {
        double sum = 0;
        for (size_t level = 0; level < r->n_levels; level++) {
            double evidence = evidence_around(r, level, token);
            sum += evidence;
            of_levels += fabs(evidence);
        }
        of_sums += fabs(sum);
    }
    double n = (double)MAX(r->n_tokens, 1);
    return (shader){r, of_sums / n, of_levels / (n * (double)r->n_levels)};
}

static int shade_for(double evidence, double typical)
{
    double size = fabs(evidence);
    int strength = (size > typical) + (size > 1.7 * typical) + (size > 2.6 * typical);
    return strength * (2 * (evidence > 0) - 1);
}

int shade_of(int *of_each, const shader *s, size_t level, size_t token)
{
    double sum = 0;
    for (size_t each = 0; each < s->result->n_levels; each++) {
        double evidence = evidence_around(s->result, each, token);
        of_each[each] = shade_for(evidence, s->typical_level);
        sum += evidence;
    }
    return level == ALL_LEVELS ? shade_for(sum, s->typical_sum) : of_each[level];
}

static bool is_wordlike(slice text, size_t position)
{
    if (position >= text.n)
        return false;
    character_class kind = classify_character(utf8_next(text, &position));
    return kind == CHARACTER_LETTER || kind == CHARACTER_IDEOGRAPH || kind == CHARACTER_DIGIT;
}

/* Whether the token goes on with the word before it, as the "n't" of "didn't" does. */
static bool continues_word(slice text, const hld_result *r, size_t token)
{
    if (token == 0 || token >= r->n_tokens || r->tokens[token - 1].end < r->tokens[token].start)
        return false;
    hld_token t = r->tokens[token];
    return t.end - t.start > 1 && (unsigned char)text.at[t.end - 1] < 0x80;
}

/* Whole words of one sentence, which a reader can find again. */
static bool reads_as_phrase(slice text, const hld_result *r, size_t first)
{
    const hld_token *tokens = r->tokens + first, *last = tokens + PHRASE_TOKENS - 1;
    if (last->end - tokens->start > MAX_PHRASE_BYTES || continues_word(text, r, first) ||
        continues_word(text, r, first + PHRASE_TOKENS) || !is_wordlike(text, tokens->start) ||
        !is_wordlike(text, last->start))
        return false;
    for (const hld_token *t = tokens; t < last; t++)
        if (t[1].start > t->end + 2 || (!is_wordlike(text, t->start) &&
                                        (text.at[t->start] == '.' || text.at[t->start] == '?')))
            return false;
    return true;
}

static bool is_taken(slice phrase, const slice *taken, size_t n_taken)
{
    for (const slice *t = taken; t < taken + n_taken; t++)
        if ((phrase.at < t->at + t->n && t->at < phrase.at + phrase.n) ||
            (phrase.n == t->n && memcmp(phrase.at, t->at, t->n) == 0))
            return true;
    return false;
}

static slice next_phrase(const slice *taken, size_t n_taken, slice text, const hld_result *r,
                         size_t level, double direction)
{
    slice best = {};
    double most = 0, window[PHRASE_TOKENS] = {}, sum = 0;
    for (size_t last = 0; last < r->n_tokens; last++) {
        double evidence = direction * evidence_at(r, level, last);
        sum += evidence - window[last % PHRASE_TOKENS];
        window[last % PHRASE_TOKENS] = evidence;
        if (sum <= most || last + 1 < PHRASE_TOKENS)
            continue;
        size_t first = last + 1 - PHRASE_TOKENS, start = r->tokens[first].start;
        slice phrase = {text.at + start, r->tokens[last].end - start};
        if (reads_as_phrase(text, r, first) && !is_taken(phrase, taken, n_taken)) {
            most = sum;
            best = phrase;
        }
    }
    return best;
}

size_t find_phrases(slice *phrases, size_t wanted, slice text, const hld_result *r, size_t level,
                    double direction)
{
    size_t n = 0;
    while (n < wanted && (phrases[n] = next_phrase(phrases, n, text, r, level, direction)).n > 0)
        n++;
    return n;
}

slice opening_words(bool *cut, slice text, size_t start, size_t end)
{
    slice words = {text.at + start, MIN(end - start, MAX_PHRASE_BYTES)};
    *cut = start + words.n < end;
    while (*cut && words.n > MAX_PHRASE_BYTES / 2 && words.at[words.n] != ' ')
        words.n--;
    while (*cut && words.n > 0 && utf8_is_continuation(words.at[words.n]))
        words.n--;
    return words;
}

const char *hld_omission_name(hld_omission_kind kind)
{
    static const char *const names[] = {[HLD_QUOTATION] = "quotation",
                                        [HLD_REFERENCES] = "references",
                                        [HLD_CODE] = "code",
                                        [HLD_TABLE] = "table",
                                        [HLD_IGNORED] = "ignored"};
    return (size_t)kind < COUNT_OF(names) ? names[kind] : nullptr;
}
