/* The shape of a transformer, from its config.json. */
#ifndef HLD_PRETRAINED_TRANSFORMER_CONFIG_H
#define HLD_PRETRAINED_TRANSFORMER_CONFIG_H

#include "hld.h"

#define MAX_TRANSFORMER_LAYERS 128
#define MAX_TRANSFORMER_WIDTH ((size_t)4096)

typedef enum {
    FAMILY_BERT,
    FAMILY_ROBERTA,
    FAMILY_DEBERTA,
    FAMILY_GPT2
} transformer_family;

/* The tables whose rows are summed to embed a token. */
enum {
    TABLE_IDS,
    TABLE_POSITIONS,
    TABLE_TYPES,
    N_TABLES
};

typedef struct {
    transformer_family family;
    size_t table_rows[N_TABLES]; /* 0 for one that it lacks. */
    size_t max_length, first_position;
    size_t width, inner_width, n_heads, n_layers;
    float epsilon;

    /* DeBERTa's rows for distances, and the distance that takes the last of them; else 0. */
    size_t n_distances, max_distance;
} transformer_config;

/* A decoder predicts the next token, from those before. */
static inline bool is_decoder(const transformer_config *c)
{
    return c->family == FAMILY_GPT2;
}

hld_status transformer_config_read(transformer_config *c, const char *folder, bool decoder,
                                   hld_error *err);

/* DeBERTa's row for a key that lies so many tokens before its query. */
uint32_t distance_bucket(const transformer_config *c, ptrdiff_t distance);

#endif
