/* The tokeniser's second pass. A special case inside a longer chunk, as the ":)" of "fine:))", has
 * been split by the patterns. A phrase is such a run of words, and this pass puts the case back. */
#ifndef HLD_PRETRAINED_SPACY_PHRASES_H
#define HLD_PRETRAINED_SPACY_PHRASES_H

#include "pretrained/spacy/splits.h"

/* Each zeroed struct is empty, and each function is false when out of memory. */
typedef struct {
    string_set openings; /* Each phrase's first word, its first two, and so on. */
    ARRAY(bool) is_whole;
} phrase_set;

typedef struct {
    uint32_t first, n; /* Words. */
} phrase_match;

typedef struct {
    buffer key;
    ARRAY(phrase_match) matches;
    ARRAY(bool) claimed;
    word_list mended;
} phrase_scratch;

bool phrases_add(phrase_set *set, const split_text *phrase, phrase_scratch *scratch);
void phrases_free(phrase_set *set);
void phrase_scratch_free(phrase_scratch *scratch);

bool opens_phrase(const phrase_set *set, slice word);

bool restore_special_cases(word_list *words, const char *text, const phrase_set *set,
                           const split_table *special_cases, phrase_scratch *scratch);

#endif
