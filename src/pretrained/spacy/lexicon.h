/* What the network is told of a word: the id of its normal form, its shape, and so on. */
#ifndef HLD_PRETRAINED_SPACY_LEXICON_H
#define HLD_PRETRAINED_SPACY_LEXICON_H

#include "pretrained/spacy/folder.h"
#include "pretrained/spacy/word.h"

typedef enum {
    LEXICAL_ORTH,
    LEXICAL_LOWER,
    LEXICAL_NORM,
    LEXICAL_PREFIX,
    LEXICAL_SUFFIX,
    LEXICAL_SHAPE,
    LEXICAL_SPACY,
    LEXICAL_IS_SPACE,
    N_LEXICAL_ATTRIBUTES
} lexical_attribute;

/* N_LEXICAL_ATTRIBUTES where there is none of that name. */
lexical_attribute lexical_attribute_named(slice name);

typedef struct {
    uint64_t word, norm;
} norm_entry;

typedef struct {
    ARRAY(norm_entry) norms, base_norms; /* Each sorted by word. */
} lexicon;

hld_status lexicon_read(lexicon *lex, spacy_folder *f);
void lexicon_free(lexicon *lex);

/* Of word `i`. Running out of memory shows in `scratch`. */
uint64_t lexicon_id(const lexicon *lex, lexical_attribute attribute, const split_text *s, size_t i,
                    buffer *scratch);

#endif
