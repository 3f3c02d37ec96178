/* A BERT encoder, such as MiniLM, from its published folder. It takes many short sequences at once,
 * laid end to end with no padding. */
#ifndef HLD_PRETRAINED_TRANSFORMER_ENCODER_H
#define HLD_PRETRAINED_TRANSFORMER_ENCODER_H

#include "pretrained/dense/matrix.h"
#include "pretrained/hub/safetensors.h"
#include "pretrained/transformer/layers.h"

#define MAX_ENCODER_WIDTH 4096

typedef struct {
    weights *query_key_value, *attention_out, *expand, *contract;
    layer_norm after_attention, after_feed_forward;
} encoder_layer;

/* Read-only once open; share it freely. */
typedef struct {
    size_t n_ids, max_length, width, inner_width, n_heads, n_layers;
    uint64_t digest; /* Of its files. */

    safetensors *file;
    const float *of_id, *of_position, *of_type; /* [n_ids], [max_length] and [1] of [width] */
    layer_norm after_embedding;
    encoder_layer *layers;
} encoder;

/* Close it even where this fails. */
hld_status encoder_open(encoder *e, const char *folder, matrix_precision precision, hld_error *err);
void encoder_close(encoder *e);

/* One thread's scratch memory. A zeroed one is ready. */
typedef struct {
    multiplier *multiplier;
    ARRAY(float) memory;
} encoder_scratch;

/* Each sequence's last hidden states, averaged to a unit vector as sentence-transformers does.
 * Ids are below n_ids, and lengths from 1 to max_length.
 * out: [n_sequences][width], ids: the sequences end to end, lengths: [n_sequences] */
hld_status encoder_embed(float *out, encoder_scratch *scratch, const encoder *e,
                         const uint32_t *ids, const uint32_t *lengths, size_t n_sequences,
                         hld_error *err);

void encoder_scratch_free(encoder_scratch *scratch);

#endif
