/* Eq. 13, and its gradient. */
#ifndef HLD_PRETRAINED_MHFD_LOSS_H
#define HLD_PRETRAINED_MHFD_LOSS_H

#include "pretrained/mhfd/examples.h"
#include "pretrained/mhfd/fusion.h"

typedef struct {
    double contrastive, consistency, diversity; /* The three lambdas. */
    double temperature;
} loss_weights;

typedef struct {
    double total, classification;
} batch_loss;

/* After fusion_forward: the batch's loss. Leaves its gradients for fusion_back. batch: [f->n] */
batch_loss find_loss(fusion *f, const passage_example *batch, const loss_weights *weights);

#endif
