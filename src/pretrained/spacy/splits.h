/* Strings, each with the words that it splits into. A zeroed table is empty. */
#ifndef HLD_PRETRAINED_SPACY_SPLITS_H
#define HLD_PRETRAINED_SPACY_SPLITS_H

#include "base/string_set.h"
#include "pretrained/spacy/word.h"

typedef struct {
    string_set strings;
    ARRAY(uint32_t) ends; /* Where each string's words end in `words`. */
    word_list words;      /* With offsets into their string. */
    size_t longest;       /* Bytes. */
} split_table;

/* Adds a string that the table lacks. It lies at `offset` in the text of `words`. */
bool splits_add(split_table *table, slice string, uint32_t offset, const spacy_word *words,
                size_t n);

bool splits_find(uint32_t *number, const split_table *table, slice string);

/* Appends the words of the string `number`, as it lies at `offset`. Like splits_add, false when out
 * of memory. */
bool splits_copy(word_list *out, const split_table *table, uint32_t number, uint32_t offset);

void splits_free(split_table *table);

#endif
