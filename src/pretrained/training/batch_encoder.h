/* A batch of windows through an encoder that is being tuned. */
#ifndef HLD_PRETRAINED_TRAINING_BATCH_ENCODER_H
#define HLD_PRETRAINED_TRAINING_BATCH_ENCODER_H

#include "pretrained/annotators/windows.h"
#include "pretrained/dense/floats.h"
#include "pretrained/transformer/optimiser.h"

typedef struct {
    const text_model *model;
    pass pass;              /* Through the stages that are being tuned. */
    frozen_runner *runners; /* [pass.n_workers] */
    window_batch windows;   /* For the caller to fill. */
    float_list states;      /* [n_rows][width] */
} batch_encoder;

/* The model is open for tuning, or zeroed. Close it even where this fails. */
hld_status batch_encoder_open(batch_encoder *e, const text_model *model, size_t n_workers,
                              hld_error *err);
void batch_encoder_close(batch_encoder *e);

/* Fills `states` from `windows`. */
hld_status encode_batch(batch_encoder *e, dropout drop, hld_error *err);

/* Adds to the gradients of the stages that are being tuned. d_states: [n_rows][width] */
hld_status encode_batch_back(batch_encoder *e, const float *d_states, hld_error *err);

parameter_set encoder_parameters(const batch_encoder *e, double rate);

#endif
