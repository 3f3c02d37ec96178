/* MHFD as a course for the training loop. */
#ifndef HLD_PRETRAINED_MHFD_LESSONS_H
#define HLD_PRETRAINED_MHFD_LESSONS_H

#include "pretrained/mhfd/learner.h"

/* Fits the head and the encoder, and records the settings. `parts` is a digest of all that the
 * result depends on, beyond the examples and the options read here. */
hld_status tune_mhfd(learner *l, training *t, const passage_set *examples,
                     const loss_weights *weights, uint64_t parts, hld_error *err);

#endif
