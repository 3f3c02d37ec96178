/* The semantic group, from the encoder's hidden states on: Eq. 1 and 3, forward and backward. */
#ifndef HLD_PRETRAINED_MHFD_SEMANTIC_H
#define HLD_PRETRAINED_MHFD_SEMANTIC_H

#include "pretrained/dense/floats.h"
#include "pretrained/mhfd/head.h"

/* Rows in a window: the paper's, and DeBERTa's setting. */
#define MHFD_WINDOW 512

/* Eq. 1: out = states + TaskAdapter(states). out, states: [n_rows][encoder_width],
 * trace: [2][n_rows][adapter_width] */
void adapt(device *d, float *out, float *trace, const head *h, const float *states, size_t n_rows);

/* Turns `dy` into the gradient of `states`, and spoils the trace. */
void adapt_back(device *d, float *dy, float *trace, const head *h, const float *states,
                size_t n_rows);

/* Numbers the passage's sentences from 0, and returns how many there are. out: [p->n] */
size_t number_sentences(uint32_t *out, const passage *p);

/* One passage's hidden states, summed by sentence. */
typedef struct {
    float *sums;   /* [n][encoder_width] */
    float *counts; /* [n] of subwords */
    size_t n;
} sentence_states;

/* The group's features, standardised. Leaves the sentences' own standardised means in `sums`.
 * out: [SEMANTIC_MEAN + encoder_width] */
void semantic_features(float *out, sentence_states s, const head *h);

/* After that: the gradient of the sums, from that of the features. d_sums: [n][encoder_width]
 * zeroed
 */
void semantic_features_back(float *d_sums, const float *dy, sentence_states s, const head *h);

#endif
