/* MHFD's three groups of features, and the two that need no training. */
#ifndef HLD_PRETRAINED_MHFD_GROUPS_H
#define HLD_PRETRAINED_MHFD_GROUPS_H

#include "levels/statistics.h"

typedef enum {
    GROUP_SEMANTIC,
    GROUP_SYNTACTIC,
    GROUP_STATISTICAL,
    N_GROUPS
} group_id;

/* The order of each group's features is part of the model format. */
enum {
    SYNTACTIC_TREE_DEPTH,
    SYNTACTIC_WORD_DEPTH,
    SYNTACTIC_BRANCHING,
    SYNTACTIC_YNGVE,
    SYNTACTIC_FRAZIER,
    SYNTACTIC_RELATIONS, /* In the order of the pipeline's labels' names. */
    SYNTACTIC_NGRAMS = SYNTACTIC_RELATIONS + 64,
    N_SYNTACTIC = SYNTACTIC_NGRAMS + 1024
};

/* After the language model's statistics. */
enum {
    STATISTICAL_WORD_ENTROPY = N_MHFD_STATISTICS,
    STATISTICAL_PAIR_ENTROPY,
    STATISTICAL_BYTE_ENTROPY,
    STATISTICAL_DISTINCT_WORDS,
    STATISTICAL_SINGLE_WORDS,
    STATISTICAL_COMMONEST_WORD,
    STATISTICAL_RARITY,
    STATISTICAL_UNKNOWN_WORDS,
    STATISTICAL_WORD_LENGTH,
    STATISTICAL_SENTENCE_LENGTH,
    STATISTICAL_SENTENCE_SPREAD,
    N_STATISTICAL
};

/* A group's features are sums, mostly of a term for each token. Going over the terms gives either
 * the features or, once the score's slope along each feature is known, the tokens' evidence. */
typedef struct {
    float *features;     /* Zeroed; or null, and then: */
    const float *slopes; /* For each feature. */
    double *evidence;    /* For each token; added to. */
} tally;

#define NO_TOKEN UINT32_MAX

static inline void tally_add(tally t, size_t feature, double term, uint32_t place)
{
    if (t.features)
        t.features[feature] += (float)term;
    else if (place != NO_TOKEN)
        t.evidence[place] += t.slopes[feature] * term;
}

/* Eq. 4 to 6, from a passage that has its syntax. False when out of memory. */
bool tally_syntactic(tally t, const passage *p);

/* Eq. 7 and 8, from a passage that has its predictions. */
void tally_statistical(tally t, passage *p);

static inline bool tally_group(tally t, group_id group, passage *p)
{
    if (group == GROUP_SYNTACTIC)
        return tally_syntactic(t, p);
    tally_statistical(t, p);
    return true;
}

#endif
