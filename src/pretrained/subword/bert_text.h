/* BERT's normaliser and its classes of characters, as the `tokenizers` library has them. */
#ifndef HLD_PRETRAINED_SUBWORD_BERT_TEXT_H
#define HLD_PRETRAINED_SUBWORD_BERT_TEXT_H

#include <stdint.h>

#include "base/array.h"

typedef struct {
    bool clean, space_ideographs, strip_accents, lower;
} bert_rules;

typedef struct {
    uint64_t order; /* Its combining class, then its place. */
    int32_t code_point;
    uint32_t origin;
} waiting_mark;

/* A zeroed one is empty. */
typedef struct bert_text {
    buffer bytes;
    ARRAY(uint32_t) origins; /* [bytes.n] where the character that gave each byte starts */
    ARRAY(waiting_mark) marks;
} bert_text;

/* Replaces `out` with the normal form of `text`, which is under 4 GiB. False when out of memory. */
bool bert_normalise(bert_text *out, slice text, bert_rules rules);

void bert_text_free(bert_text *text);

/* Takes the next word from normalised text: a punctuation mark, or what lies between marks and
 * white space. Empty at the end. */
slice bert_take_word(slice *rest);

#endif
