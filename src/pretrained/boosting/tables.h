/* The rows of a tree_training, dealt into folds and copied into tables for XGBoost. */
#ifndef HLD_PRETRAINED_BOOSTING_TABLES_H
#define HLD_PRETRAINED_BOOSTING_TABLES_H

#include "pretrained/boosting/booster.h"
#include "pretrained/boosting/fit_trees.h"

#define N_TREE_FOLDS 3
#define ALL_FOLDS ((1u << N_TREE_FOLDS) - 1)

/* Keeps groups whole, and refuses rows that leave a fold without both classes. folds: [n_rows] */
hld_status deal_folds(uint8_t *folds, const tree_training *t, hld_error *err);

/* Which rows go into a table. */
typedef struct {
    unsigned folds; /* A bit for each. */
    size_t end;     /* n_fitted or n_rows. */
    size_t most;    /* Of each class, spread evenly; 0 for no limit. */
} row_choice;

/* Fills a zeroed table, in the rows' order. Its classes weigh the same, and its weights average 1.
 * False when out of memory. */
bool table_fill(feature_table *out, const tree_training *t, const uint8_t *folds,
                row_choice choice);

void table_free(feature_table *table);

#endif
