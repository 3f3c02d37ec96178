/* Statistics of a language model's predictions: the zero-shot detectors, and part of MHFD's Eq. 7.
 */
#ifndef HLD_LEVELS_STATISTICS_H
#define HLD_LEVELS_STATISTICS_H

#include "levels/level.h"

/* Model files refer to them by their names in statistic_name. */
typedef enum {
    STATISTIC_LOG_PROBABILITY,
    STATISTIC_LOG_PROBABILITY_VARIANCE,
    STATISTIC_LOG_RANK,
    STATISTIC_LOG_RANK_VARIANCE,
    STATISTIC_ENTROPY,
    STATISTIC_TOP_1, /* The share of subwords that were among so many likeliest, as in GLTR. */
    STATISTIC_TOP_10,
    STATISTIC_TOP_100,
    STATISTIC_TOP_1000,
    N_MHFD_STATISTICS,

    STATISTIC_LRR = N_MHFD_STATISTICS,
    STATISTIC_FAST_DETECTGPT,
    STATISTIC_BINOCULARS,
    N_STATISTICS
} statistic_id;

const char *statistic_name(statistic_id id);

/* 0 where there are no predictions. Unless `evidence` is null, it adds there `weight` times how far
 * each token moves the statistic, which sums to nothing. evidence: by the list's tokens */
double measure_statistic(double *evidence, double weight, statistic_id id,
                         const prediction_list *list);

/* The statistic that has the level's name. */
extern const level_kind statistic_level;

#endif
