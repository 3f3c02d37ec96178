/* Tells letters of other scripts that stand in for Latin ones from those that belong in a text. */
#ifndef HLD_TEXT_LOOKALIKES_H
#define HLD_TEXT_LOOKALIKES_H

#include "text/unicode.h"

/* The first letter of the phonetic alphabet. Those before it are the ordinary Latin ones. */
#define FIRST_FOREIGN_LETTER 0x250

#define LOOKALIKE_MEMO_SIZE 256

/* A zeroed one is ready, and loads its table when it first meets a foreign letter. */
typedef struct {
    confusables *table;
    bool failed; /* Out of memory. */
    struct {
        int32_t code_point;
        char ascii;
    } memo[LOOKALIKE_MEMO_SIZE];

    slice text;
    bool surveyed, text_is_disguised;
    size_t word_end; /* Of the word that was last judged. */
    bool word_is_disguised;
} lookalikes;

void lookalikes_start(lookalikes *l, slice text);

/* The ASCII letter to read in place of the letter at `position`, or 0 to keep it. Positions must
 * increase from call to call. */
char lookalikes_undo(lookalikes *l, int32_t code_point, size_t position);

void lookalikes_free(lookalikes *l);

#endif
