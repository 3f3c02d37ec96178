/* All that a tuning run has learnt so far, in a file from which it goes on exactly. */
#ifndef HLD_PRETRAINED_TRAINING_CHECKPOINT_H
#define HLD_PRETRAINED_TRAINING_CHECKPOINT_H

#include "pretrained/transformer/optimiser.h"

typedef struct {
    const char *path;
    uint64_t run; /* A digest of the examples, the parts and the settings. */
    const parameter_set *sets;
    size_t n_sets;
} checkpoint;

/* Whenever the process dies or the disk fills, the path holds this one or the one before. */
hld_status checkpoint_save(const checkpoint *c, size_t n_steps_done, hld_error *err);

/* `*n_steps_done` is 0 where there is no file. Refuses any file but one of this run. */
hld_status checkpoint_load(size_t *n_steps_done, const checkpoint *c, hld_error *err);

#endif
