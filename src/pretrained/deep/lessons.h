/* The reader as a course for the training loop. */
#ifndef HLD_PRETRAINED_DEEP_LESSONS_H
#define HLD_PRETRAINED_DEEP_LESSONS_H

#include "pretrained/deep/crops.h"
#include "pretrained/training/batch_encoder.h"
#include "pretrained/training/tuning.h"

typedef struct {
    const crop *crops;
    batch_encoder batcher;
    float *head; /* [4][width + 1] as in linear.h */
} reader_lessons;

/* The cross-entropy of each crop's mean log-odds, as a course's `find_gradients`. */
hld_status find_reader_gradients(void *lessons, step_loss *loss, const uint32_t *crops, size_t n,
                                 dropout drop, hld_error *err);

/* Tunes the encoder, and adds the reader's sections. */
hld_status tune_reader(training *t, const crop_set *crops, const text_model *encoder,
                       hld_error *err);

#endif
