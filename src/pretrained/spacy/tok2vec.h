/* spaCy's tok2vec: a vector for each word among its neighbours, which the tagger and the parser
 * share. */
#ifndef HLD_PRETRAINED_SPACY_TOK2VEC_H
#define HLD_PRETRAINED_SPACY_TOK2VEC_H

#include "pretrained/spacy/convolution.h"
#include "pretrained/spacy/embedding.h"

#define MAX_DEPTH 16

/* The most words encoded at once. With their neighbours, they about fill one block of tiles. */
#define BLOCK_WORDS 480

typedef struct {
    word_embedding embedding;
    size_t depth;
    convolution layers[MAX_DEPTH];
    size_t reach; /* The words on each side that a vector depends on. */
} tok2vec;

hld_status tok2vec_read(tok2vec *t, spacy_folder *f, matrix_precision precision);
void tok2vec_free(tok2vec *t);

typedef struct {
    const tok2vec *network;
    embedder embedder;
    float *rows, *scratch;
} tok2vec_state;

bool tok2vec_state_init(tok2vec_state *s, const tok2vec *t, multiplier *m);
void tok2vec_state_free(tok2vec_state *s);

/* Of the `n` words from `first` on. `*out` is [n][width], and lasts until the next call. */
hld_status tok2vec_encode(const float **out, tok2vec_state *s, const split_text *text, size_t first,
                          size_t n, hld_error *err);

#endif
