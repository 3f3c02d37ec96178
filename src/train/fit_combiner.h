/* Fits the levels' weights: a logistic regression on their held-out scores, with none negative. */
#ifndef HLD_TRAIN_FIT_COMBINER_H
#define HLD_TRAIN_FIT_COMBINER_H

#include "levels/level.h"
#include "store/model_writer.h"

typedef struct {
    double scores[MAX_LEVELS];
    double weight;
    bool machine;
} level_scores;

typedef struct {
    double weights[MAX_LEVELS];
    double intercept;
} level_weights;

/* The classes count equally, so the result is a log-odds at equal priors. The first `n_alike`
 * levels are on one scale, and their weights are drawn together. rows: [n] */
level_weights fit_level_weights(const level_scores *rows, size_t n, size_t n_levels,
                                size_t n_alike);

/* Each level's part of the log-odds is its score times a weight, plus an offset. */
typedef struct {
    size_t n;
    double weights[MAX_LEVELS], offsets[MAX_LEVELS];
} level_line;

void add_linear_combiner(model_writer *writer, const level_line *line);

#endif
