/* Weighs the quick levels, as one, against the others, and fits the thresholds and the cascade. */
#ifndef HLD_PRETRAINED_DEEP_JOINING_H
#define HLD_PRETRAINED_DEEP_JOINING_H

#include "pretrained/deep/quick_scores.h"
#include "pretrained/training/measurements.h"

/* The model's first `n_quick` levels are the quick ones, and the next is the encoder's. Spoils the
 * measurements, which are of texts that the encoder never saw. */
hld_status join_levels(training *t, const corpus *c, measurements *m, const quick_scores *quick,
                       size_t n_quick, hld_error *err);

#endif
