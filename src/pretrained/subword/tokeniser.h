/* A pretrained model's tokeniser: WordPiece, byte-level BPE or unigram. It gives the ids that
 * Hugging Face's libraries give without special tokens, truncation or padding. */
#ifndef HLD_PRETRAINED_SUBWORD_TOKENISER_H
#define HLD_PRETRAINED_SUBWORD_TOKENISER_H

#include "base/array.h"
#include "hld.h"

typedef struct tokeniser tokeniser; /* Read-only once open; share it freely. */

typedef struct {
    size_t vocabulary_size; /* Every id is below it. */

    /* What an encoder expects around a text, such as [CLS] and [SEP]. GPT-2 expects nothing, and
     * both are its <|endoftext|>. */
    uint32_t first_id, last_id;

    uint64_t digest; /* Of the files that it was read from. */
} tokeniser_facts;

/* Reads the folder's tokenizer.json, or else DeBERTa's spm.model. */
hld_status tokeniser_open(tokeniser **out, const char *folder, hld_error *err);
void tokeniser_close(tokeniser *t);
const tokeniser_facts *tokeniser_about(const tokeniser *t);

/* The pieces of one character share its bytes. The space before a word counts as part of the
 * word's first character, so each piece starts within its own word. */
typedef struct {
    uint32_t id;
    uint32_t start, end; /* Bytes of the text; never none. `start` never decreases. */
} subword;

/* A thread's pieces and scratch memory, for any tokenisers. A zeroed one is ready. */
typedef struct {
    ARRAY(subword) pieces;
    struct subword_scratch *scratch;
} subwords;

/* Replaces `out->pieces` with those of at most HLD_MAX_TEXT_BYTES of text. Bytes that are not
 * UTF-8 count as U+FFFD. False when out of memory. */
bool tokeniser_split(subwords *out, const tokeniser *t, slice text);

void subwords_free(subwords *s);

#endif
