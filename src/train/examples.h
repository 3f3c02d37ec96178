/* The training set of the `fast` method: passages and excerpts, as the slots of their features. */
#ifndef HLD_TRAIN_EXAMPLES_H
#define HLD_TRAIN_EXAMPLES_H

#include "base/string_set.h"
#include "detect/analysis.h"
#include "levels/ngrams.h"

typedef struct {
    uint64_t digest;
    uint64_t group, source;
    float weight;
    bool machine;

    uint8_t fold;
    bool assessable;
    uint32_t n_examples;
} training_text;

typedef struct {
    uint32_t text; /* Its number among the texts. */
    uint32_t words;
    float share;  /* Of its text's tokens; 0 for an excerpt. */
    bool excerpt; /* Part of a human passage, never fitted, which calibrates for shorter texts. */
    uint32_t n_slots[MAX_LEVELS];
    const uint32_t *slots; /* Each level's in turn. */
} example;

/* Set the first two members and zero the rest. */
typedef struct {
    size_t n_levels;
    ngram_features features[MAX_LEVELS];

    ARRAY(training_text) texts;
    ARRAY(example) examples; /* In the order of their texts. */
    size_t n_in_class[2];    /* Human, machine. */
    size_t n_assessable_humans;
    size_t n_repeats, n_conflicts; /* A conflict is a repeat under the other label. */
    string_set digests;
    ARRAY(char *) blocks; /* What `slots` point into. */
} example_set;

/* On any thread: appends the examples of a text whose analysis has started. The caller sets the
 * text's `group`, `source`, `weight` and `machine`; a group of 0 stands for the text alone. */
void examples_encode(buffer *out, const example_set *set, analysis *a, training_text text);

/* On one thread: takes in what examples_encode gave, less the texts that the set has already. */
hld_status examples_add(example_set *set, slice encoded, hld_error *err);

static inline const training_text *text_of(const example_set *set, const example *e)
{
    return &set->texts.at[e->text];
}

const uint32_t *example_slots(const example *e, size_t level);

void examples_free(example_set *set);

#endif
