/* A BERT, RoBERTa, DeBERTa-v3 or GPT-2 from its published folder, on a device.
 *
 * It runs in stages: stage 0 is the embeddings, and stage i is layer i. The lowest stages are
 * frozen, and have their published weights; the rest have been tuned, or are being tuned. */
#ifndef HLD_PRETRAINED_TRANSFORMER_TRANSFORMER_H
#define HLD_PRETRAINED_TRANSFORMER_TRANSFORMER_H

#include "pretrained/hub/safetensors.h"
#include "pretrained/transformer/config.h"
#include "pretrained/transformer/linear.h"

typedef struct {
    const float *tables[N_TABLES]; /* [table_rows][width] */
    layer_norm norm;               /* A decoder's comes after its last layer. */
    const float *distances;        /* [n_distances][width] */
    layer_norm distance_norm;
} embedding_stage;

typedef struct {
    linear project, merge, expand, contract;
    layer_norm attention_norm, feed_forward_norm;
    float *distances; /* [n_distances][3][width] projected, unless the layer is being tuned */
} transformer_layer;

/* Unless it is being tuned, it is read-only once open; share it freely. */
typedef struct {
    transformer_config config;
    const device_kind *kind;
    uint64_t digest; /* Of its files. */
    size_t n_stages, n_frozen;

    embedding_stage embedding;
    transformer_layer *layers;
    linear vocabulary; /* A decoder's, from hidden states to logits. */
    float *distances;  /* [n_distances][width] normalised, unless they are being tuned */
    uint32_t *buckets; /* [2 * max_length - 1] host; from the least distance up */

    size_t n_tuned; /* The parameters of the stages that are not frozen. */
    float *tuning;  /* [4][n_tuned] as in linear.h, or null where it only scores */

    safetensors *file;
    ARRAY(float *) owned;
} transformer;

typedef struct {
    const device_kind *kind;
    matrix_precision precision; /* Of the stages that are not being tuned. */
    bool decoder;

    /* Unless one of these two is given, every stage is frozen. */
    bool to_tune;
    const float *tuned; /* [n_tuned] host; must outlive the transformer */
    size_t n_tuned;
    size_t n_frozen_layers; /* With any, the embeddings are frozen too. */
} transformer_request;

/* Close it even where this fails. Refuses tuned weights of the wrong number. */
hld_status transformer_open(transformer *t, const char *folder, const transformer_request *request,
                            hld_error *err);
void transformer_close(transformer *t);

static inline size_t count_frozen_layers(const transformer *t)
{
    return MAX(t->n_frozen, 1) - 1;
}

#endif
