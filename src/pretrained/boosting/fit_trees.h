/* Fits HLD's classifier: XGBoost's trees, with settings from a search over the paper's Table 13. */
#ifndef HLD_PRETRAINED_BOOSTING_FIT_TREES_H
#define HLD_PRETRAINED_BOOSTING_FIT_TREES_H

#include "store/model_writer.h"
#include "train/fit_combiner.h"

#define DEFAULT_TRIALS 60

typedef struct {
    /* The first `n_fitted` rows are fitted. The rest are only scored, and need only their scores.
     */
    const level_scores *rows; /* [n_rows] finite, higher for machine text */
    const uint64_t *groups;   /* [n_rows] rows of one group are held out together */
    size_t n_rows, n_fitted, n_levels;

    size_t n_trials; /* 0 for DEFAULT_TRIALS. */
    bool in_full;    /* Shortens no trial, and takes several times as long; see search.h. */
    uint64_t seed;
    size_t n_workers; /* Changes nothing but the time. */

    /* Called on the caller's thread, unless null. A failure ends the fit. */
    hld_status (*progress)(void *context, size_t done, size_t total, hld_error *err);
    void *context;
} tree_training;

/* Writes all of the part "combiner", of kind "trees". The classes count equally. Each row's
 * log-odds come from trees that saw nothing of its group. out_of_fold: [n_rows] */
hld_status fit_trees(model_writer *writer, double *out_of_fold, const tree_training *t,
                     hld_error *err);

#endif
