#include "detect/screen.h"

/* The commonest 128 words make up about half of English prose. */
#define COMMON_WORDS 128

/* Each limit lies outside what about 99.8% of the training corpora's texts show. */
#define LEAST_COMMON_SHARE 0.18
#define LEAST_KNOWN_SHARE 0.75
#define MOST_TECHNICAL_SHARE 0.14
#define LEAST_WORD_SHARE 0.45 /* And one more word for each technical token. */
#define LEAST_FIRST_USE_SHARE 0.15

/* Marks that prose uses too, but spaced: "f(x)" and "a.b" are a program's. */
static bool is_glued_mark(const passage *p, size_t i)
{
    const char *mark = p->text + p->tokens[i].start;
    bool after_word =
        i > 0 && p->tokens[i - 1].end == p->tokens[i].start && p->tokens[i - 1].flags & TOKEN_WORD;
    return after_word && (*mark == '(' || (*mark == '.' && mark[1] >= 'a' && mark[1] <= 'z'));
}

void add_composition(composition *total, passage *p)
{
    const uint32_t *kinds = stream_of(p, STREAM_KIND), *ranks = stream_of(p, STREAM_RANK);
    uint32_t lower_case = 0, capitalised = 0, technical = 0;
    uint32_t common = 0, unknown = 0, first_uses = 0;
    for (size_t i = 0; i < p->n; i++) {
        lower_case += kinds[i] == KIND_LOWER_CASE;
        capitalised += kinds[i] == KIND_CAPITALISED;
        technical += (kinds[i] == KIND_IDENTIFIER) | (kinds[i] == KIND_SYMBOL);
        common += (kinds[i] <= KIND_CAPITALISED) & (ranks[i] - 1 < COMMON_WORDS);
        unknown += (kinds[i] == KIND_LOWER_CASE) & (ranks[i] == 0);
        first_uses += stream_of(p, STREAM_REPEAT)[i] == 0;
    }
    for (size_t i = 0; i < p->n; i++) {
        char first = p->text[p->tokens[i].start];
        technical += (first == '(' || first == '.') && is_glued_mark(p, i);
    }
    total->tokens += p->n;
    total->words += lower_case + capitalised;
    total->common += common;
    total->lower_case += lower_case;
    total->unknown += unknown;
    total->technical += technical;
    total->first_uses += first_uses;
}

static bool is_below(size_t part, double share, size_t whole)
{
    return (double)part < share * (double)whole;
}

screening screen(const composition *c)
{
    if (!is_below(c->technical, MOST_TECHNICAL_SHARE, c->tokens) ||
        is_below(c->words - MIN(c->technical, c->words), LEAST_WORD_SHARE, c->tokens))
        return SCREEN_TECHNICAL;
    if (is_below(c->first_uses, LEAST_FIRST_USE_SHARE, c->tokens))
        return SCREEN_REPETITIVE;
    if (is_below(c->common, LEAST_COMMON_SHARE, c->words) ||
        is_below(c->lower_case - c->unknown, LEAST_KNOWN_SHARE, c->lower_case))
        return SCREEN_OTHER_LANGUAGE;
    return SCREEN_PROSE;
}
