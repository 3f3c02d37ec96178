/* Only a few sources can be kept from the encoder, and they may lack the writing that scores
 * highest. Every text has a quick score from a fit that never saw it, though. So the other
 * texts help to set the thresholds and the miss rates too, with the whole model's scores estimated
 * from those. */
#ifndef HLD_PRETRAINED_DEEP_ESTIMATES_H
#define HLD_PRETRAINED_DEEP_ESTIMATES_H

#include "pretrained/deep/quick_scores.h"

typedef struct {
    text_piece piece; /* With the whole model's score. */
    double quick_score;
} twice_scored;

typedef ARRAY(twice_scored) piece_list;

/* The whole model's score is about `slope` times the quick one, plus `offset`. */
typedef struct {
    double slope, offset;
} trend;

static inline double along(trend t, double quick_score)
{
    return t.slope * quick_score + t.offset;
}

/* By least squares, over the human pieces or with `both` those of both classes, weighed alike. */
trend fit_trend(const piece_list *measured, const text_set *texts, bool both, double least_slope);

/* Appends the pieces of one class's texts that were not measured. Each takes the score of a
 * measured piece of that class and about its length, moved along the trend. False when out of
 * memory. */
bool add_estimates(piece_list *pieces, const text_set *texts, const fast_fit *quick, bool machine,
                   double slope);

#endif
