/* hld train --method log-rank, and the other detectors that are a statistic of a language model.
 * Nothing is learnt but a line from the statistic to log-odds, and the thresholds. */
#ifndef HLD_PRETRAINED_TRAINING_ZERO_SHOT_H
#define HLD_PRETRAINED_TRAINING_ZERO_SHOT_H

#include "jobs/training.h"

hld_status train_zero_shot(training *t, hld_error *err);

#endif
