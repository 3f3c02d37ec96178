#include "pretrained/transformer/config.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "pretrained/hub/json.h"

#define MAX_POSITIONS 8194
#define MAX_IDS ((size_t)1 << 24)

#define EXAMPLE_DECODER "openai-community/gpt2"

typedef struct {
    transformer_config *config;
    json_object *root;
    const part_file *file;
    const char *example;
    hld_error *err;
} reading;

/* `otherwise` is what a member that is absent or null stands for. */
static hld_status read_size(size_t *out, const reading *r, const char *name, size_t least,
                            size_t most, size_t otherwise)
{
    json_object *member = json_member(r->root, name);
    *out = otherwise;
    if ((member && !json_count(out, member, most)) || *out < least)
        return fail_part_damaged(r->err, r->file, "its %s is not from %zu to %zu", name, least,
                                 most);
    return HLD_OK;
}

/* `wanted` is the member as JSON spells it. */
static hld_status require(const reading *r, const char *name, const char *wanted,
                          bool may_be_absent)
{
    json_object *member = json_member(r->root, name);
    if (member ? strcmp(json_object_to_json_string(member), wanted) == 0 : may_be_absent)
        return HLD_OK;
    return fail_part_unsupported(r->err, r->file, r->example, "its %s is not %s", name, wanted);
}

static hld_status read_epsilon(const reading *r, const char *name, double otherwise)
{
    json_object *member = json_member(r->root, name);
    r->config->epsilon = (float)(member ? json_object_get_double(member) : otherwise);
    if (!(r->config->epsilon > 0 && r->config->epsilon < 1))
        return fail_part_damaged(r->err, r->file, "its %s is not between 0 and 1", name);
    return HLD_OK;
}

static hld_status read_gpt2(const reading *r)
{
    transformer_config *c = r->config;
    TRY(require(r, "activation_function", "\"gelu_new\"", true));
    TRY(require(r, "scale_attn_weights", "true", true));
    TRY(require(r, "scale_attn_by_inverse_layer_idx", "false", true));
    TRY(require(r, "tie_word_embeddings", "true", true));
    TRY(read_size(&c->max_length, r, "n_positions", 1, MAX_POSITIONS, 0));
    TRY(read_size(&c->width, r, "n_embd", 1, MAX_TRANSFORMER_WIDTH, 0));
    TRY(read_size(&c->inner_width, r, "n_inner", 1, 8 * MAX_TRANSFORMER_WIDTH, 4 * c->width));
    TRY(read_size(&c->n_heads, r, "n_head", 1, MAX_TRANSFORMER_WIDTH, 0));
    TRY(read_size(&c->n_layers, r, "n_layer", 1, MAX_TRANSFORMER_LAYERS, 0));
    c->table_rows[TABLE_POSITIONS] = c->max_length;
    return read_epsilon(r, "layer_norm_epsilon", 1e-5);
}

static hld_status read_distances(const reading *r)
{
    transformer_config *c = r->config;
    size_t n_buckets;
    TRY(require(r, "relative_attention", "true", false));
    TRY(require(r, "share_att_key", "true", false));
    TRY(require(r, "norm_rel_ebd", "\"layer_norm\"", false));
    TRY(require(r, "conv_kernel_size", "0", true));
    /* A list, or one string with bars. */
    const char *terms = json_object_to_json_string(json_member(r->root, "pos_att_type"));
    if (!strstr(terms, "c2p") || !strstr(terms, "p2c"))
        return fail_part_unsupported(r->err, r->file, r->example,
                                     "its pos_att_type is not p2c|c2p");
    TRY(read_size(&n_buckets, r, "position_buckets", 4, MAX_POSITIONS, 0));
    c->n_distances = 2 * n_buckets;
    /* -1 stands for the length. */
    if (!json_count(&c->max_distance, json_member(r->root, "max_relative_positions"), MAX_IDS) ||
        c->max_distance == 0)
        c->max_distance = c->max_length;
    if (c->max_distance < n_buckets / 2 + 2)
        return fail_part_damaged(r->err, r->file, "it has too many position_buckets");
    if (!json_flag(json_member(r->root, "position_biased_input"), true))
        c->table_rows[TABLE_POSITIONS] = 0;
    return HLD_OK;
}

static hld_status read_encoder(const reading *r)
{
    transformer_config *c = r->config;
    bool deberta = c->family == FAMILY_DEBERTA;
    TRY(require(r, "hidden_act", "\"gelu\"", true));
    TRY(require(r, "position_embedding_type", "\"absolute\"", true));
    TRY(require(r, "is_decoder", "false", true));
    /* RoBERTa's positions start after the id of its padding. */
    if (c->family == FAMILY_ROBERTA)
        TRY(read_size(&c->first_position, r, "pad_token_id", 0, 16, 1));
    c->first_position += c->family == FAMILY_ROBERTA;
    TRY(read_size(&c->table_rows[TABLE_POSITIONS], r, "max_position_embeddings",
                  c->first_position + 3, MAX_POSITIONS, 0));
    c->max_length = c->table_rows[TABLE_POSITIONS] - c->first_position;
    TRY(read_size(&c->table_rows[TABLE_TYPES], r, "type_vocab_size", !deberta, MAX_POSITIONS, 0));
    TRY(read_size(&c->width, r, "hidden_size", 1, MAX_TRANSFORMER_WIDTH, 0));
    TRY(read_size(&c->inner_width, r, "intermediate_size", 1, 8 * MAX_TRANSFORMER_WIDTH, 0));
    TRY(read_size(&c->n_heads, r, "num_attention_heads", 1, MAX_TRANSFORMER_WIDTH, 0));
    TRY(read_size(&c->n_layers, r, "num_hidden_layers", 1, MAX_TRANSFORMER_LAYERS, 0));
    TRY(read_epsilon(r, "layer_norm_eps", deberta ? 1e-7 : 1e-12));
    return deberta ? read_distances(r) : HLD_OK;
}

static hld_status read_config(const reading *r, bool decoder)
{
    static const struct {
        const char *name;
        transformer_family family;
    } types[] = {{"bert", FAMILY_BERT},
                 {"roberta", FAMILY_ROBERTA},
                 {"xlm-roberta", FAMILY_ROBERTA},
                 {"deberta-v2", FAMILY_DEBERTA},
                 {"gpt2", FAMILY_GPT2}};
    transformer_config *c = r->config;
    slice type = json_text(json_member(r->root, "model_type"));
    size_t i = 0;
    while (i < COUNT_OF(types) && !slice_is(type, types[i].name))
        i++;
    if (i == COUNT_OF(types) || (types[i].family == FAMILY_GPT2) != decoder)
        return fail_part_unsupported(r->err, r->file, r->example, "its model_type is not %s",
                                     decoder ? "gpt2" : "bert, roberta, xlm-roberta or deberta-v2");
    *c = (transformer_config){.family = types[i].family};
    TRY(read_size(&c->table_rows[TABLE_IDS], r, "vocab_size", 1, MAX_IDS, 0));
    TRY(decoder ? read_gpt2(r) : read_encoder(r));
    if (c->width % c->n_heads != 0)
        return fail_part_damaged(r->err, r->file, "its heads do not divide its hidden_size");
    return HLD_OK;
}

hld_status transformer_config_read(transformer_config *c, const char *folder, bool decoder,
                                   hld_error *err)
{
    part_file file = {};
    reading r = {c, nullptr, &file, decoder ? EXAMPLE_DECODER : EXAMPLE_ENCODER, err};
    hld_status status = part_file_open(&file, folder, "config.json", err);
    if (status == HLD_OK)
        status = json_from_part(&r.root, &file, err);
    if (status == HLD_OK)
        status = read_config(&r, decoder);
    json_object_put(r.root);
    part_file_close(&file);
    return status;
}

/* Near distances have a row each, and the rest share rows by their logarithms. */
uint32_t distance_bucket(const transformer_config *c, ptrdiff_t distance)
{
    ptrdiff_t span = (ptrdiff_t)c->n_distances / 2, near = span / 2, size = labs(distance);
    if (size > near) {
        float share = logf((float)size / (float)near) /
                      logf((float)((double)(c->max_distance - 1) / (double)near));
        size = near + (ptrdiff_t)ceilf(share * (float)(near - 1));
    }
    ptrdiff_t row = span + (distance < 0 ? -size : size);
    return (uint32_t)MIN(MAX(row, 0), 2 * span - 1);
}
