/* Tokens such as [SEP], which are found anywhere in a text before the rest of it is split. */
#ifndef HLD_PRETRAINED_SUBWORD_ADDED_TOKENS_H
#define HLD_PRETRAINED_SUBWORD_ADDED_TOKENS_H

#include "pretrained/subword/vocabulary.h"

typedef struct {
    uint32_t id;
    bool strips_left, strips_right; /* It swallows the white space on that side. */
} added_token;

/* A zeroed one is empty. */
typedef struct {
    vocabulary places; /* In `tokens`. */
    ARRAY(added_token) tokens;
} added_tokens;

hld_status added_tokens_add(added_tokens *set, slice content, added_token token,
                            const part_file *file, hld_error *err);

typedef struct {
    slice before;
    slice token; /* Empty where the text has no more. */
    uint32_t id;
} added_match;

/* Takes from `*rest` the first token and what comes before it. */
added_match added_tokens_take(const added_tokens *set, slice *rest);

void added_tokens_free(added_tokens *set);

/* Each drops the characters that have the property White_Space from one end. */
slice strip_left(slice text);
slice strip_right(slice text);

#endif
