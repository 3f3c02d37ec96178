/* Attention on the processor, one head at a time. Arguments are as in device.h. */
#ifndef HLD_PRETRAINED_TRANSFORMER_ATTENTION_H
#define HLD_PRETRAINED_TRANSFORMER_ATTENTION_H

#include "pretrained/transformer/device.h"

/* The floats of scratch memory that either function needs. */
size_t attention_scratch_size(const attention *a);

void attend_head(float *out, float *scratch, const attention *a, size_t head);

/* Adds to the head's part of `d_distances`. */
void attend_head_back(float *d_projected, float *d_distances, float *scratch, const float *dy,
                      const attention *a, size_t head);

#endif
