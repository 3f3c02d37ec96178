/* spaCy's MultiHashEmbed: a vector for a word on its own, from hashes of its attributes. */
#ifndef HLD_PRETRAINED_SPACY_EMBEDDING_H
#define HLD_PRETRAINED_SPACY_EMBEDDING_H

#include "base/string_set.h"
#include "pretrained/spacy/layers.h"
#include "pretrained/spacy/lexicon.h"

/* The most words in one call. */
#define MAX_EMBEDDED 1024

typedef struct {
    lexical_attribute attribute;
    uint32_t seed, n_rows;
    float *rows; /* [n_rows][width] */
} hash_table;

typedef struct {
    lexicon lexicon;
    size_t width, n_tables;
    hash_table tables[N_LEXICAL_ATTRIBUTES];
    fixed_matrix *mix;
    maxout maxout;
} word_embedding;

/* Reads all but the lexicon. */
hld_status embedding_read(word_embedding *e, const network *net);
void embedding_free(word_embedding *e);

typedef struct {
    const word_embedding *embedding;
    multiplier *multiplier;
    string_set seen; /* Recent words. */
    float *vectors;  /* [a word's number in `seen`][width] */
    float *gathered, *mixed;
    buffer scratch;
} embedder;

bool embedder_init(embedder *s, const word_embedding *e, multiplier *m);
void embedder_free(embedder *s);

/* out: [n][width], for the words from `first` on. */
hld_status embed_words(float *out, embedder *s, const split_text *text, size_t first, size_t n,
                       hld_error *err);

#endif
