/* spaCy's tagger and morphologizer: one linear layer that picks a class for each word. Of the
 * morphologizer's classes only the part of speech is kept. */
#ifndef HLD_PRETRAINED_SPACY_CLASSIFIER_H
#define HLD_PRETRAINED_SPACY_CLASSIFIER_H

#include "pretrained/spacy/labels.h"
#include "pretrained/spacy/layers.h"

typedef struct {
    spacy_label_kind kind;
    ARRAY(uint8_t) labels; /* Of each class. */
    fixed_matrix *weights;
} word_classifier;

/* The tagger for SPACY_TAG, the morphologizer for SPACY_POS. */
hld_status classifier_read(word_classifier *c, spacy_label_kind kind, label_names *names,
                           spacy_folder *f, size_t width);
void classifier_free(word_classifier *c);

/* vectors: [n][width], scores: room for [n][classes] */
hld_status classify_words(spacy_token *tokens, const word_classifier *c, const float *vectors,
                          size_t n, float *scores, multiplier *m, hld_error *err);

#endif
