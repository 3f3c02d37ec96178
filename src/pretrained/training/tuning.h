/* The training loop of any head over an encoder: epochs, steps and checkpoints. */
#ifndef HLD_PRETRAINED_TRAINING_TUNING_H
#define HLD_PRETRAINED_TRAINING_TUNING_H

#include "jobs/job.h"
#include "pretrained/transformer/optimiser.h"

typedef struct {
    double total, classification; /* Means over the batch. */
    double greatest_weight;       /* Of an example, and at least 1. */
} step_loss;

/* What is learnt, and from what. */
typedef struct {
    parameter_set head, encoder; /* The second has no state where it is frozen. */
    size_t n_examples, n_epochs;
    uint64_t digest; /* Of all that the result depends on, but the options read by `tune`. */

    /* Adds to the gradients of both sets. examples: [n] their numbers */
    hld_status (*find_gradients)(void *context, step_loss *loss, const uint32_t *examples, size_t n,
                                 dropout drop, hld_error *err);
    void *context;
} course;

/* So that a wrong path for the checkpoint does not show only after an hour's work. */
hld_status try_checkpoint(job *j, hld_error *err);

/* Goes on from the job's checkpoint if there is one. */
hld_status tune(const course *c, job *j, hld_error *err);

/* Adds the settings that `tune` used to the part "tuning". */
void add_tuning_settings(model_writer *writer, const course *c, const hld_options *options);

#endif
