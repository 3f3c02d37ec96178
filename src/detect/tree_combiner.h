/* Boosted trees over the levels' scores, as HLD combines them, without XGBoost. */
#ifndef HLD_DETECT_TREE_COMBINER_H
#define HLD_DETECT_TREE_COMBINER_H

#include "detect/combiner.h"

#define LINK_LEVEL_BITS 3

/* A leaf has the link 0. Any other node's link is its left child, shifted, and the level that it
 * tests: a score under the node's value goes left, and the right child follows the left. */
typedef struct {
    const uint32_t *roots; /* [n_trees] rising: each tree's nodes lie together */
    const uint32_t *links; /* [n_nodes] */
    const float *values;   /* [n_nodes] */
    size_t n_trees, n_nodes;
} forest;

/* The sum of the trees' leaves, which XGBoost calls the margin. */
double forest_margin(const forest *f, const double *features);

typedef struct {
    forest trees;
    size_t n_levels;
    const double *line;      /* [2] the slope and intercept that turn a margin into log-odds */
    const double *reference; /* [n_levels] the scores of a text that leans neither way */
    const double *spreads;   /* [n_levels] above 0: how much each level's scores vary */
    const double *slopes;    /* [n_levels] */
} tree_model;

/* Trees are flat between their thresholds. This adds so little that it only orders texts which
 * would otherwise tie. */
double tie_breaker(const tree_model *m, size_t level, double feature);

/* Its state is a tree_model. A level's part is its Shapley value, where a level that is left out
 * has its reference score, plus an equal share of the log-odds at the reference. */
extern const combiner_kind tree_combiner;

#endif
