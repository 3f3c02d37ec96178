/* The level of the `fast` method: HLD's log-likelihood ratio over n-grams (its Eq. 3), with one
 * fitted weight for each n-gram in place of two tables of counts.
 *
 *     score = sum of weight[f] over the passage's distinct features f / sqrt(their number) */
#ifndef HLD_LEVELS_NGRAMS_H
#define HLD_LEVELS_NGRAMS_H

#include "annotate/templates.h"
#include "levels/level.h"

/* How features find their weights. */
typedef struct {
    template_set templates;
    const kernel_set *kernels;
    uint32_t slot_mask;
} ngram_features;

/* Lists the slots of the passage's distinct features, and returns their number.
 * slots: [templates.n * p->n] */
size_t ngram_slots(uint32_t *slots, passage *p, const ngram_features *features);

extern const level_kind ngram_level;

#endif
