/* A token as the tokeniser leaves it. */
#ifndef HLD_PRETRAINED_SPACY_WORD_H
#define HLD_PRETRAINED_SPACY_WORD_H

#include <stdint.h>

#include "base/array.h"

typedef struct {
    uint64_t norm; /* The id that a special case gives it, as "not" for "n't", or 0. */
    uint32_t start, end;
    bool is_space;
    bool opens_phrase; /* See phrases.h. */
} spacy_word;

typedef ARRAY(spacy_word) word_list;

typedef struct {
    slice text;
    const spacy_word *words;
    size_t n;
} split_text;

static inline slice word_text(const char *text, const spacy_word *word)
{
    return (slice){text + word->start, word->end - word->start};
}

/* Whether a space that is in no token follows word `i`. */
static inline bool space_follows(const split_text *s, size_t i)
{
    return s->words[i].end < (i + 1 < s->n ? s->words[i + 1].start : s->text.n);
}

#endif
