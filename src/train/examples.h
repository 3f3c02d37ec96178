/* The training set of the `fast` method: passages and excerpts, as the slots of their features. */
#ifndef HLD_TRAIN_EXAMPLES_H
#define HLD_TRAIN_EXAMPLES_H

#include "detect/analysis.h"
#include "levels/ngrams.h"
#include "train/texts.h"

typedef struct {
    text_piece piece;
    uint32_t n_slots[MAX_LEVELS];
    uint32_t *slots; /* Each level's in turn. */
} example;

/* Set the first two members and zero the rest. */
typedef struct {
    size_t n_levels;
    ngram_features features[MAX_LEVELS];

    text_set texts;
    ARRAY(example) examples; /* In the order of their texts. */
    ARRAY(char *) blocks;    /* What `slots` point into. */
} example_set;

/* On any thread: appends the examples of a text whose analysis has started. */
void examples_encode(buffer *out, const example_set *set, analysis *a, training_text text);

/* On one thread: takes in what examples_encode gave, less the texts that the set has already. */
hld_status examples_add(example_set *set, slice encoded, hld_error *err);

static inline const training_text *text_of(const example_set *set, const example *e)
{
    return &set->texts.at[e->piece.text];
}

uint32_t *example_slots(const example *e, size_t level);

void examples_free(example_set *set);

#endif
