/* Tells prose in the model's language from what the model cannot judge. */
#ifndef HLD_DETECT_SCREEN_H
#define HLD_DETECT_SCREEN_H

#include "annotate/passage.h"

#define MIN_WORDS 50
#define MIN_CHARACTERS 80 /* Which say about as much. */

/* For a verdict. */
static inline size_t fewest_words(bool by_characters)
{
    return by_characters ? MIN_CHARACTERS : MIN_WORDS;
}

/* What a stretch of text is made of, in tokens. */
typedef struct {
    bool by_characters; /* Then the words without a capital are the characters. */
    size_t tokens;
    size_t words;      /* Of letters only. */
    size_t common;     /* Words among the language's very commonest. */
    size_t lower_case; /* Words without a capital, */
    size_t unknown;    /* and those of them that are not in the vocabulary. */
    size_t numbers;
    size_t technical;  /* Identifiers, and marks as programs and tables use them. */
    size_t hash_lines; /* Lines of comment after one #. */
    size_t first_uses; /* Of a token within its passage. */
} composition;

/* Adds the tokens from `first` up to `end`. */
void add_composition(composition *total, passage *p, size_t first, size_t end);

typedef enum {
    SCREEN_PROSE,
    SCREEN_OTHER_LANGUAGE,
    SCREEN_TECHNICAL,
    SCREEN_REPETITIVE
} screening;

screening screen(const composition *c);

static inline bool is_assessable(const composition *c, size_t words)
{
    return words >= fewest_words(c->by_characters) && screen(c) == SCREEN_PROSE;
}

/* For as little as a sentence, which has too few words for the finer tests. */
bool is_clearly_foreign(const composition *c);

#endif
