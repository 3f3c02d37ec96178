/* BERT's normaliser and its classes of characters, as the `tokenizers` library has them. */
#ifndef HLD_PRETRAINED_SUBWORD_BERT_TEXT_H
#define HLD_PRETRAINED_SUBWORD_BERT_TEXT_H

#include "pretrained/subword/normal_text.h"

typedef struct {
    bool clean, space_ideographs, strip_accents, lower;
} bert_rules;

typedef struct {
    uint64_t order; /* Its combining class, then its place. */
    int32_t code_point;
    uint32_t origin;
} waiting_mark;

typedef ARRAY(waiting_mark) waiting_marks;

/* Adds the normal form of `text`, which is under 4 GiB. */
void bert_normalise(normal_text *out, waiting_marks *scratch, slice text, bert_rules rules);

/* Takes the next word from normalised text: a punctuation mark, or what lies between marks and
 * white space. Empty at the end. */
slice bert_take_word(slice *rest);

#endif
