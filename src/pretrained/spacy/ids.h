/* spaCy's numbers for strings, and the rows of an embedding table that a number picks. */
#ifndef HLD_PRETRAINED_SPACY_IDS_H
#define HLD_PRETRAINED_SPACY_IDS_H

#include <stdint.h>

#include "base/array.h"

/* Some of the names that have a small, fixed number. */
enum {
    SYMBOL_ORTH = 65,
    SYMBOL_NORM = 67,
    SYMBOL_FIRST_POS = 84,
    SYMBOL_LAST_POS = 103
};

/* The string's fixed number if it has one, as "X" and "number" do, or else its hash. */
uint64_t spacy_string_id(slice string);

/* For a number from SYMBOL_ORTH to SYMBOL_LAST_POS. */
const char *spacy_symbol_name(uint64_t id);

#define KEYS_PER_ID 4

void spacy_embedding_keys(uint32_t keys[KEYS_PER_ID], uint64_t id, uint32_t seed);

#endif
