/* Fits the levels' weights: a logistic regression on their held-out scores, with none negative. */
#ifndef HLD_TRAIN_FIT_COMBINER_H
#define HLD_TRAIN_FIT_COMBINER_H

#include "levels/level.h"

typedef struct {
    double scores[MAX_LEVELS];
    double weight;
    bool machine;
} level_scores;

typedef struct {
    double weights[MAX_LEVELS];
    double intercept;
} level_weights;

/* The classes count equally, so the result is a log-odds at equal priors. rows: [n] */
level_weights fit_level_weights(const level_scores *rows, size_t n, size_t n_levels);

#endif
