/* Many corpora hold one class only, and an encoder would learn their topics sooner than any style.
 * So passages are clustered by their words, and the classes are made to weigh alike in each. */
#ifndef HLD_PRETRAINED_DEEP_TOPICS_H
#define HLD_PRETRAINED_DEEP_TOPICS_H

#include "pretrained/deep/crops.h"

typedef struct {
    crop whole;
    double weight;
} weighted_passage;

/* Scales the weights. False when out of memory. passages: [n > 0], none of them empty */
bool balance_topics(weighted_passage *passages, size_t n, const transformer *encoder,
                    uint64_t seed);

#endif
