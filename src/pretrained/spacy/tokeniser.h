/* spaCy's tokeniser: cuts a text into chunks at white space, and splits each by rule. */
#ifndef HLD_PRETRAINED_SPACY_TOKENISER_H
#define HLD_PRETRAINED_SPACY_TOKENISER_H

#include "pretrained/spacy/affixes.h"
#include "pretrained/spacy/phrases.h"

/* spaCy's patterns take time quadratic in a chunk's length, so a longer one is cut in pieces. */
#define MAX_CHUNK_BYTES 4096

typedef struct {
    affix_rules affixes;
    split_table special_cases;
    phrase_set phrases;
} spacy_tokeniser;

/* Here and below, start from a zeroed struct, and free it even after a failure. */
hld_status spacy_tokeniser_read(spacy_tokeniser *t, spacy_folder *f);
void spacy_tokeniser_free(spacy_tokeniser *t);

typedef struct {
    const phrase_set *phrases;
    chunk_splitter splitter;
    split_table seen; /* Recent chunks. */
    phrase_scratch scratch;
    word_list words;
} tokeniser_state;

bool tokeniser_state_init(tokeniser_state *s, const spacy_tokeniser *t);
void tokeniser_state_free(tokeniser_state *s);

/* The words last until the next call. */
hld_status spacy_tokenise(split_text *out, tokeniser_state *s, slice text, hld_error *err);

#endif
