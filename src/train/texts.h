/* The labelled texts of a training set, without repeats, whatever the method. */
#ifndef HLD_TRAIN_TEXTS_H
#define HLD_TRAIN_TEXTS_H

#include "base/string_set.h"
#include "hld.h"

typedef struct {
    uint64_t digest;
    uint64_t group, source;
    float weight;
    bool machine;

    uint8_t fold;
    bool assessable;
    uint32_t n_pieces;
} training_text;

/* A passage of a text, or an excerpt: part of a human passage, never fitted, which calibrates for
 * shorter texts. */
typedef struct {
    uint32_t text; /* Its number among the texts. */
    uint32_t words;
    float share; /* Of its text's tokens; 0 for an excerpt. */
    bool excerpt;
    bool estimated; /* Its score was not measured, and serves only for thresholds. */
    double score;   /* From a fit that never saw the text. */
} text_piece;

/* A zeroed one is empty. */
typedef struct {
    training_text *at;
    size_t n, capacity;
    size_t n_in_class[2];          /* Human, machine. */
    size_t n_repeats, n_conflicts; /* A conflict is a repeat under the other label. */
    string_set digests;
} text_set;

/* Adds the text unless the set has its digest. False when out of memory. */
bool text_set_add(bool *is_new, text_set *set, training_text text);

void text_set_free(text_set *set);

#endif
