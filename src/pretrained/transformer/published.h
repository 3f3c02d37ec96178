/* The names and shapes that each family's weights are published in. */
#ifndef HLD_PRETRAINED_TRANSFORMER_PUBLISHED_H
#define HLD_PRETRAINED_TRANSFORMER_PUBLISHED_H

#include "pretrained/transformer/transformer.h"

/* Points `out` into the file. */
hld_status find_embedding(embedding_stage *out, safetensors *file, const transformer_config *c,
                          hld_error *err);

/* Fills the host's arrays that `out` points to, for a layer counted from 0. */
hld_status read_layer(const transformer_layer *out, safetensors *file, const transformer_config *c,
                      size_t number, hld_error *err);

/* Otherwise one file of weights could be run to several depths, under one digest. */
hld_status check_no_more_layers(safetensors *file, const transformer_config *c, hld_error *err);

#endif
