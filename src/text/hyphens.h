/* Tells a word that was broken at the end of a line from a compound that happens to break there. */
#ifndef HLD_TEXT_HYPHENS_H
#define HLD_TEXT_HYPHENS_H

#include "text/words.h"

typedef enum {
    BREAK_IN_WORD,     /* "exam-ple" */
    BREAK_IN_COMPOUND, /* "well-known" */
    BREAK_SUSPENDED,   /* "pre- and post-war" */
    BREAK_UNKNOWN
} break_kind;

typedef struct {
    size_t hyphen, after_hyphen, resume; /* The word goes on at `resume`. */
    break_kind kind;
} word_break;

/* A zeroed one is ready, and keeps its memory from text to text. */
typedef struct {
    vocabulary known; /* Set it where there is a model. */

    ARRAY(word_break) breaks;
    hash_list words;
} hyphen_finder;

/* Fills `breaks`, judging by the rest of the text and by `known`. False when out of memory. */
bool find_word_breaks(hyphen_finder *f, slice text);

void hyphen_finder_free(hyphen_finder *f);

#endif
