/* A batch's way through a transformer, and for tuning the way back. */
#ifndef HLD_PRETRAINED_TRANSFORMER_PASS_H
#define HLD_PRETRAINED_TRANSFORMER_PASS_H

#include "pretrained/transformer/transformer.h"

/* Sequences laid end to end, with no padding. Ids are below the model's number of them, and lengths
 * from 1 to its max_length. */
typedef struct {
    const uint32_t *ids;     /* [n_rows] */
    const uint32_t *lengths; /* [n_sequences] */
    size_t n_sequences, n_rows;
} sequences;

/* What a layer makes on its way. In tuning each layer has its own, which the way back reads. */
typedef struct {
    float *projected; /* [n_rows][3][width] */
    float *distances; /* [n_distances][3][width] */
    float *inner;     /* [n_rows][inner_width] before the activation */
    float *attended, *first_sum, *middle, *second_sum, *out; /* [n_rows][width] */
} layer_trace;

/* One thread's. Set `model` and perhaps `n_workers`, and zero the rest. */
typedef struct {
    const transformer *model;
    size_t n_workers;

    device *device;
    sequences batch;
    bool learning;
    dropout dropout;

    float *memory;
    size_t memory_size;
    ARRAY(uint32_t) rows;
    float *hidden;   /* [n_rows][width] the last stage's result */
    float *start;    /* [n_rows][width] what the first layer takes */
    float *embedded; /* [n_rows][width] before its norm */
    float *update;   /* [n_rows][width] */
    float *active;   /* [n_rows][inner_width], and in tuning at least [n_rows][3][width] */
    float *distances, *d_distances; /* [n_distances][width] */
    float *d_projected_distances;   /* [n_distances][3][width] */
    float *d_hidden;                /* [n_rows][width] */
    float *logits;                  /* [LOGIT_ROWS][n_ids] */
    layer_trace traces[MAX_TRANSFORMER_LAYERS];
} pass;

/* Each of these two makes room for a batch, whose arrays must last while it is in the pass. */
hld_status pass_start(pass *p, sequences batch, hld_error *err);
hld_status pass_start_learning(pass *p, sequences batch, dropout drop, hld_error *err);

/* Takes the place of the stages that come before. states: [n_rows][width] host */
void pass_write(pass *p, const float *states);

void pass_forward(pass *p, size_t first_stage, size_t end_stage);

/* out: [n_rows][width] host */
hld_status pass_read(float *out, pass *p, hld_error *err);

/* After a decoder's last stage, and that of `observer` on the same batch unless it is null.
 * out, next_ids: [n_rows] host */
hld_status pass_predict(prediction *out, pass *p, pass *observer, const uint32_t *next_ids,
                        hld_error *err);

/* Adds to the gradients of the stages that are not frozen. d_hidden: [n_rows][width] host */
hld_status pass_back(pass *p, const float *d_hidden, hld_error *err);

void pass_free(pass *p);

#endif
