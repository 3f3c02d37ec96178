/* The training loop: epochs, steps and checkpoints. */
#ifndef HLD_PRETRAINED_MHFD_TUNING_H
#define HLD_PRETRAINED_MHFD_TUNING_H

#include "pretrained/mhfd/learner.h"

/* Fits the head and the encoder, going on from the job's checkpoint if there is one. `parts` is a
 * digest of all that the result depends on, beyond the examples and the options read here. */
hld_status tune(learner *l, job *j, const example_set *examples, const loss_weights *weights,
                uint64_t parts, hld_error *err);

#endif
