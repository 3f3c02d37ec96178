/* The level of the `fast` method: HLD's log-likelihood ratio over n-grams (its Eq. 3), with one
 * fitted weight for each n-gram in place of two tables of counts.
 *
 *     score = sum of weight[f] over the passage's distinct features f / sqrt(their number) */
#ifndef HLD_LEVELS_NGRAMS_H
#define HLD_LEVELS_NGRAMS_H

#include "annotate/templates.h"
#include "levels/level.h"

/* In place of a slot, for a feature that the passage has had before. */
#define REPEAT_SLOT UINT32_MAX

/* How features find their weights. */
typedef struct {
    template_set templates;
    const kernel_set *kernels;
    uint32_t slot_mask;
} ngram_features;

/* Leaves in p->hashes[template] the slot of each token's feature, and returns how many are not
 * REPEAT_SLOT. */
size_t ngram_slots(passage *p, const ngram_features *features);

extern const level_kind ngram_level;

#endif
