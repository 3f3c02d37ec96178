/* Searches Table 13 for the settings with the best AUROC on a held-out fold.
 *
 * Boosting depends mostly on the product of the learning rate and the number of trees. So a trial
 * is shortened: fewer trees at a higher rate, on a sample of the rows. The best few then run in
 * full, and the best of those is chosen. */
#ifndef HLD_PRETRAINED_BOOSTING_SEARCH_H
#define HLD_PRETRAINED_BOOSTING_SEARCH_H

#include "pretrained/boosting/tables.h"

/* Reports progress up to `search_steps(t)`, out of `n_steps`. folds: [n_rows] */
hld_status search_settings(tree_settings *best, double *best_auroc, const tree_training *t,
                           const uint8_t *folds, size_t n_steps, hld_error *err);

/* Progress is counted in shortened trials, and a full fit is worth this many. */
#define STEPS_PER_FIT 6
size_t search_steps(const tree_training *t);

hld_status report_steps(const tree_training *t, size_t done, size_t total, hld_error *err);

#endif
