/* How well scores and verdicts match labels, with 95% intervals. */
#ifndef HLD_TRAIN_METRICS_H
#define HLD_TRAIN_METRICS_H

#include "hld.h"

typedef struct {
    double score;
    uint32_t group; /* Texts of one group are resampled together. */
    hld_verdict verdict;
    bool machine;
    bool borrowed; /* Counts only toward the metrics of ranking. */
} outcome;

#define N_CAUGHT_RATES 3
extern const double caught_rates[N_CAUGHT_RATES];

typedef enum {
    /* Of ranking. */
    METRIC_AUROC,
    METRIC_CAUGHT, /* One for each of caught_rates: the most caught at that rate or under. */
    METRIC_BEST_F1 = METRIC_CAUGHT + N_CAUGHT_RATES, /* At the best threshold for these texts. */

    /* Of the verdicts, where cannot-assess is no flag. */
    METRIC_F1,
    METRIC_ACCURACY,
    METRIC_MACHINE_FLAGGED,
    METRIC_HUMAN_FLAGGED,
    METRIC_NOT_ASSESSED,
    N_METRICS
} metric_id;

/* All NaN where a metric is not defined. */
typedef struct {
    double value, low, high;
} estimate;

typedef struct {
    size_t n_human, n_machine; /* Without the borrowed texts. */
    size_t n_ranked_human, n_ranked_machine;
    estimate at[N_METRICS];
} measures;

/* Sorts the outcomes. False when out of memory. Groups are numbered below `n_groups`. */
bool measure(measures *out, outcome *outcomes, size_t n, size_t n_groups);

/* The AUROC alone, or NaN with one class. Sorts the outcomes. */
double auroc(outcome *outcomes, size_t n);

#endif
