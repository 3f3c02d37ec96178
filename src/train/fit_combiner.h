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

/* The classes count equally, so the result is a log-odds at equal priors. `pull` draws each weight
 * toward the mean of them all. rows: [n] */
level_weights fit_level_weights(const level_scores *rows, size_t n, size_t n_levels, double pull);

/* Levels that look redundant on the training set are what transfers to other writing. */
#define PULL_TO_MEAN 0.01

/* Each level's part of the log-odds is its score times a weight, plus an offset. */
typedef struct {
    size_t n;
    double weights[MAX_LEVELS], offsets[MAX_LEVELS];
} level_line;

void add_linear_combiner(model_writer *writer, const level_line *line);

#endif
