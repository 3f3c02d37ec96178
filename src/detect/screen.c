#include "detect/screen.h"

#include "text/ascii.h"

/* The commonest 128 words make up about half of English prose. */
#define COMMON_WORDS 128

/* Each limit lies outside what about 99.8% of the training corpora's texts show. */
#define LEAST_COMMON_SHARE 0.18
#define MOST_TECHNICAL_SHARE 0.14
#define LEAST_WORD_SHARE 0.6 /* Of what is not punctuation. */
#define LEAST_FIRST_USE_SHARE 0.15

/* Among many lines of comment, little code is enough. */
#define FEWEST_COMMENT_LINES 5
#define COMMENT_LINES_PER_TOKEN 0.02

/* Learners misspell many words, but keep the commonest. */
#define LEAST_KNOWN_SHARE 0.75
#define SURELY_COMMON_SHARE 0.33
#define FEWEST_WORDS_JUDGED 6

/* Characters are not misspelt. Traditional ones, and kana, are a fifth or more of their texts. */
#define LEAST_KNOWN_CHARACTERS 0.93

/* With more Latin words than this leaves, they are prose that nothing would check. */
#define LEAST_CHARACTER_SHARE 0.72

/* Beyond its own kind, how technical a mark is for what it touches: "f(x)", "a.b", ");". */
static uint32_t weigh_mark(const passage *p, size_t i)
{
    const char *mark = p->text + p->tokens[i].start;
    bool after_word =
        i > 0 && p->tokens[i - 1].end == p->tokens[i].start && p->tokens[i - 1].flags & TOKEN_WORD;
    if (p->by_characters && i > 0 && !is_ascii(mark[-1]))
        return 0;
    switch (*mark) {
    case '(':
        return after_word + 2 * (mark[1] == ')');
    case '.':
        return after_word && is_lower(mark[1]);
    case ')':
        return (mark[1] == ';' || mark[1] == ':') && mark[2] != ' ' ? 4 : 0;
    case '=':
        return mark[1] == ' ' && !is_digit(mark[2]) ? 2 : 0;
    case '"':
        return mark[1] == '"' && mark[2] == '"' ? 4 : 0;
    case '/':
        return mark[1] == '*' ? 4 : 0;
    case '#':
        return is_lower(mark[1]) && p->tokens[i].flags & TOKEN_STARTS_LINE ? 4 : 0;
    default:
        return 0;
    }
}

/* Latin words among characters are terms and names, which tell nothing of the language. */
static void set_aside_latin(composition *total, passage *p, size_t first, size_t end)
{
    const uint32_t *kinds = stream_of(p, STREAM_KIND), *ranks = stream_of(p, STREAM_RANK);
    for (size_t i = first; i < end; i++) {
        size_t is_latin = (kinds[i] == KIND_LOWER_CASE) & is_ascii(p->text[p->tokens[i].start]);
        total->lower_case -= is_latin;
        total->unknown -= is_latin & (ranks[i] == 0);
    }
}

void add_composition(composition *total, passage *p, size_t first, size_t end)
{
    const uint32_t *kinds = stream_of(p, STREAM_KIND), *ranks = stream_of(p, STREAM_RANK);
    uint32_t lower_case = 0, capitalised = 0, numbers = 0, technical = 0;
    uint32_t common = 0, unknown = 0, first_uses = 0, hash_lines = 0;
    for (size_t i = first; i < end; i++) {
        lower_case += kinds[i] == KIND_LOWER_CASE;
        capitalised += kinds[i] == KIND_CAPITALISED;
        numbers += kinds[i] == KIND_NUMBER;
        technical += (kinds[i] == KIND_IDENTIFIER) | (kinds[i] == KIND_SYMBOL);
        common += (kinds[i] <= KIND_CAPITALISED) & (ranks[i] - 1 < COMMON_WORDS);
        unknown += (kinds[i] == KIND_LOWER_CASE) & (ranks[i] == 0);
        first_uses += stream_of(p, STREAM_REPEAT)[i] == 0;
    }
    uint16_t marks[PASSAGE_CAPACITY];
    memset(marks, 0, (end - first) * sizeof *marks);
    size_t n_marks = 0;
    for (size_t i = first; i < end; i++) {
        marks[n_marks] = (uint16_t)i;
        hash_lines += (p->tokens[i].flags & TOKEN_AFTER_HASH) != 0;
        n_marks += kinds[i] >= KIND_PUNCTUATION;
    }
    for (size_t i = 0; i < n_marks; i++)
        technical += weigh_mark(p, marks[i]);

    total->tokens += end - first;
    total->words += lower_case + capitalised;
    total->common += common;
    total->lower_case += lower_case;
    total->unknown += unknown;
    total->numbers += numbers;
    total->technical += technical;
    total->hash_lines += hash_lines;
    total->first_uses += first_uses;
    total->by_characters = p->by_characters;
    if (p->by_characters)
        set_aside_latin(total, p, first, end);
}

static bool is_below(size_t part, double share, size_t whole)
{
    return (double)part < share * (double)whole;
}

bool is_clearly_foreign(const composition *c)
{
    if (c->by_characters && c->words >= FEWEST_WORDS_JUDGED && 4 * c->lower_case < c->words)
        return true;
    return c->lower_case >= FEWEST_WORDS_JUDGED && 2 * c->unknown > c->lower_case;
}

screening screen(const composition *c)
{
    bool commented = c->hash_lines >= FEWEST_COMMENT_LINES &&
                     !is_below(c->hash_lines, COMMENT_LINES_PER_TOKEN, c->tokens);
    if (!is_below(c->technical, commented ? MOST_TECHNICAL_SHARE / 4 : MOST_TECHNICAL_SHARE,
                  c->tokens) ||
        is_below(c->words, LEAST_WORD_SHARE, c->words + c->numbers + c->technical) || c->words == 0)
        return SCREEN_TECHNICAL;
    if (is_below(c->first_uses, LEAST_FIRST_USE_SHARE, c->tokens))
        return SCREEN_REPETITIVE;
    if (c->by_characters &&
        (is_below(c->lower_case, LEAST_CHARACTER_SHARE, c->words) ||
         is_below(c->lower_case - c->unknown, LEAST_KNOWN_CHARACTERS, c->lower_case)))
        return SCREEN_OTHER_LANGUAGE;
    bool many_unknown = is_below(c->lower_case - c->unknown, LEAST_KNOWN_SHARE, c->lower_case);
    if (is_clearly_foreign(c) ||
        is_below(c->common, many_unknown ? SURELY_COMMON_SHARE : LEAST_COMMON_SHARE,
                 c->by_characters ? c->lower_case : c->words))
        return SCREEN_OTHER_LANGUAGE;
    return SCREEN_PROSE;
}
