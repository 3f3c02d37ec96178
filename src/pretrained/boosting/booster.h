/* The only user of XGBoost. A booster works on the thread that made it, and starts no others. */
#ifndef HLD_PRETRAINED_BOOSTING_BOOSTER_H
#define HLD_PRETRAINED_BOOSTING_BOOSTER_H

#include "detect/tree_combiner.h"

typedef enum {
    N_ESTIMATORS,
    LEARNING_RATE,
    MAX_DEPTH,
    MIN_CHILD_WEIGHT,
    SUBSAMPLE,
    COLSAMPLE_BYTREE,
    N_SETTINGS
} setting_id;

typedef struct {
    const char *name; /* XGBoost's. */
    double low, high;
    bool whole, logarithmic;
} setting_range;

/* HLD Table 13. */
extern const setting_range setting_ranges[N_SETTINGS];

typedef struct {
    double at[N_SETTINGS];
} tree_settings;

typedef struct {
    ARRAY(float) features;        /* [n][n_levels] */
    ARRAY(float) labels, weights; /* [n] a label is 1 for machine text */
    size_t n_levels;
} feature_table;

typedef struct booster booster;

/* Fits trees to one table, ready to predict for the other. Both are copied. */
hld_status booster_fit(booster **out, const feature_table *fitted, const feature_table *held_out,
                       const tree_settings *settings, uint64_t seed, hld_error *err);
void booster_free(booster *b);

/* The held-out rows' margins, which last until the next call. */
hld_status booster_margins(const float **out, booster *b, hld_error *err);

/* A zeroed one is empty. */
typedef struct {
    ARRAY(uint32_t) roots, links;
    ARRAY(float) values;
} flat_trees;

hld_status booster_flatten(flat_trees *out, booster *b, hld_error *err);
forest as_forest(const flat_trees *trees);
void flat_trees_free(flat_trees *trees);

#endif
