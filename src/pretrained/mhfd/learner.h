/* A batch of examples through the whole of MHFD, and back. */
#ifndef HLD_PRETRAINED_MHFD_LEARNER_H
#define HLD_PRETRAINED_MHFD_LEARNER_H

#include "pretrained/mhfd/loss.h"
#include "pretrained/training/batch_encoder.h"

/* Set the first three, zero the rest, and open it. */
typedef struct {
    head head;                 /* Laid out without parameters. */
    const text_model *encoder; /* Opened for tuning, or zeroed without the semantic group. */
    size_t n_workers;

    float *tuning; /* [4][head.n_parameters] as in linear.h, then the head's other arrays */
    device *cpu;
    batch_encoder batcher;

    const passage_example *batch;
    float_list adapted, adapter_trace, sums, d_sums, counts;
    fusion fusion;
} learner;

/* Initialises the head, with no centring. Close it even where this fails. */
hld_status learner_open(learner *l, uint64_t seed, hld_error *err);
void learner_close(learner *l);

/* Leaves the features and the logits in `fusion`. batch: [n], which must last */
hld_status learner_forward(learner *l, const passage_example *batch, size_t n, dropout drop,
                           hld_error *err);

/* After find_loss: adds to the gradients of the head and of the encoder. */
hld_status learner_back(learner *l, hld_error *err);

#endif
