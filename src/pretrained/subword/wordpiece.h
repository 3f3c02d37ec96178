/* BERT's tokeniser, from a model's tokenizer.json. It gives the ids that the `tokenizers` library
 * gives without special tokens, truncation or padding. */
#ifndef HLD_PRETRAINED_SUBWORD_WORDPIECE_H
#define HLD_PRETRAINED_SUBWORD_WORDPIECE_H

#include "base/array.h"
#include "hld.h"

typedef struct wordpiece wordpiece; /* Read-only once open; share it freely. */

typedef struct {
    size_t vocabulary_size; /* Every id is below it. */
    uint32_t unknown_id;
    uint32_t first_id, last_id; /* [CLS] and [SEP], which an encoder expects around a text. */
    uint64_t digest;            /* Of the file. */
} wordpiece_facts;

hld_status wordpiece_open(wordpiece **out, const char *folder, hld_error *err);
void wordpiece_close(wordpiece *tokeniser);
const wordpiece_facts *wordpiece_about(const wordpiece *tokeniser);

typedef struct {
    uint32_t id;
    uint32_t start, end; /* Bytes of the text. The pieces of one character share its bytes. */
} subword;

/* A thread's pieces and scratch memory. A zeroed one is ready. */
typedef struct {
    ARRAY(subword) pieces;
    struct bert_text *normalised;
} subwords;

/* Replaces `out->pieces` with those of at most HLD_MAX_TEXT_BYTES of text. Bytes that are not
 * UTF-8 count as U+FFFD. False when out of memory. */
bool wordpiece_split(subwords *out, const wordpiece *tokeniser, slice text);

void subwords_free(subwords *s);

#endif
