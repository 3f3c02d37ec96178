#include "pretrained/transformer/published.h"

#include <stdio.h>

#include "base/error.h"
#include "pretrained/dense/tiles.h"

#define NAME_SIZE 160

typedef struct {
    const char *prefix; /* Of every name, where the file is of a model with a head. */
    const char *tables[N_TABLES], *norm, *layer;
    const char *project[3], *merge, *attention_norm, *expand, *contract, *feed_forward_norm;
} naming;

#define AS_IN_BERT                                                                                 \
    .tables = {"embeddings.word_embeddings", "embeddings.position_embeddings",                     \
               "embeddings.token_type_embeddings"},                                                \
    .norm = "embeddings.LayerNorm", .layer = "encoder.layer", .merge = "attention.output.dense",   \
    .attention_norm = "attention.output.LayerNorm", .expand = "intermediate.dense",                \
    .contract = "output.dense", .feed_forward_norm = "output.LayerNorm"
#define PROJECTIONS(ending)                                                                        \
    .project = {"attention.self.query" ending, "attention.self.key" ending,                        \
                "attention.self.value" ending}

static const naming namings[] = {
    [FAMILY_BERT] = {.prefix = "bert.", AS_IN_BERT, PROJECTIONS("")},
    [FAMILY_ROBERTA] = {.prefix = "roberta.", AS_IN_BERT, PROJECTIONS("")},
    [FAMILY_DEBERTA] = {.prefix = "deberta.", AS_IN_BERT, PROJECTIONS("_proj")},
    [FAMILY_GPT2] = {.prefix = "transformer.",
                     .tables = {"wte", "wpe"},
                     .norm = "ln_f",
                     .layer = "h",
                     .project = {"attn.c_attn"},
                     .merge = "attn.c_proj",
                     .attention_norm = "ln_1",
                     .expand = "mlp.c_fc",
                     .contract = "mlp.c_proj",
                     .feed_forward_norm = "ln_2"}};

typedef struct {
    safetensors *file;
    const transformer_config *config;
    char start[48]; /* Of each name. */
} scope;

static scope scope_of_model(safetensors *file, const transformer_config *c)
{
    const naming *names = &namings[c->family];
    char name[NAME_SIZE];
    scope s = {.file = file, .config = c};
    snprintf(name, sizeof name, "%s%s.weight", names->prefix, names->tables[TABLE_IDS]);
    snprintf(s.start, sizeof s.start, "%s", safetensors_has(file, name) ? names->prefix : "");
    return s;
}

static scope scope_of_layer(safetensors *file, const transformer_config *c, size_t number)
{
    scope s = scope_of_model(file, c);
    size_t used = strlen(s.start);
    snprintf(s.start + used, sizeof s.start - used, "%s.%zu.", namings[c->family].layer, number);
    return s;
}

static hld_status tensor(const float **out, const scope *s, const char *module, const char *field,
                         size_t n_rows, size_t n_columns, hld_error *err)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s%s.%s", s->start, module, field);
    return safetensors_floats(out, s->file, name, n_rows, n_columns, err);
}

/* The first BERT checkpoints call these gamma and beta. */
static hld_status find_norm(layer_norm *norm, const scope *s, const char *module, hld_error *err)
{
    size_t width = s->config->width;
    *norm = (layer_norm){.width = width, .epsilon = s->config->epsilon};
    if (tensor(&norm->gain, s, module, "gamma", width, 0, nullptr) == HLD_OK)
        return tensor(&norm->bias, s, module, "beta", width, 0, err);
    TRY(tensor(&norm->gain, s, module, "weight", width, 0, err));
    return tensor(&norm->bias, s, module, "bias", width, 0, err);
}

hld_status find_embedding(embedding_stage *out, safetensors *file, const transformer_config *c,
                          hld_error *err)
{
    const naming *names = &namings[c->family];
    const scope s = scope_of_model(file, c);
    *out = (embedding_stage){};
    for (size_t i = 0; i < N_TABLES; i++)
        if (c->table_rows[i] > 0)
            TRY(tensor(&out->tables[i], &s, names->tables[i], "weight", c->table_rows[i], c->width,
                       err));
    TRY(find_norm(&out->norm, &s, names->norm, err));
    if (c->n_distances == 0)
        return HLD_OK;
    TRY(tensor(&out->distances, &s, "encoder.rel_embeddings", "weight", c->n_distances, c->width,
               err));
    return find_norm(&out->distance_norm, &s, "encoder.LayerNorm", err);
}

static hld_status read_norm(const layer_norm *out, const scope *s, const char *module,
                            hld_error *err)
{
    layer_norm found;
    TRY(find_norm(&found, s, module, err));
    memcpy((float *)out->gain, found.gain, out->width * sizeof(float));
    memcpy((float *)out->bias, found.bias, out->width * sizeof(float));
    return HLD_OK;
}

/* GPT-2's matrices are stored with a row for each input. */
static hld_status read_linear(linear out, const scope *s, const char *module, hld_error *err)
{
    bool turned = is_decoder(s->config);
    const float *values, *bias;
    TRY(tensor(&bias, s, module, "bias", out.n_out, 0, err));
    memcpy(out.bias, bias, out.n_out * sizeof *bias);
    TRY(tensor(&values, s, module, "weight", turned ? out.n_in : out.n_out,
               turned ? out.n_out : out.n_in, err));
    if (turned)
        transpose((rows){out.values, out.n_in}, (rows){(float *)values, out.n_out}, out.n_in,
                  out.n_out);
    else
        memcpy(out.values, values, out.n_out * out.n_in * sizeof *values);
    safetensors_forget(s->file, values);
    return HLD_OK;
}

hld_status read_layer(const transformer_layer *out, safetensors *file, const transformer_config *c,
                      size_t number, hld_error *err)
{
    const naming *names = &namings[c->family];
    const scope s = scope_of_layer(file, c, number);
    size_t n_parts = names->project[1] ? 3 : 1, n_out = out->project.n_out / n_parts;
    for (size_t i = 0; i < n_parts; i++) {
        const linear part = {n_out, c->width, out->project.values + i * n_out * c->width,
                             out->project.bias + i * n_out, nullptr};
        TRY(read_linear(part, &s, names->project[i], err));
    }
    TRY(read_linear(out->merge, &s, names->merge, err));
    TRY(read_linear(out->expand, &s, names->expand, err));
    TRY(read_linear(out->contract, &s, names->contract, err));
    TRY(read_norm(&out->attention_norm, &s, names->attention_norm, err));
    return read_norm(&out->feed_forward_norm, &s, names->feed_forward_norm, err);
}

hld_status check_no_more_layers(safetensors *file, const transformer_config *c, hld_error *err)
{
    char name[NAME_SIZE];
    const scope s = scope_of_layer(file, c, c->n_layers);
    snprintf(name, sizeof name, "%s%s.weight", s.start, namings[c->family].contract);
    if (safetensors_has(file, name))
        return fail_part_damaged(err, safetensors_file(file),
                                 "it has more layers than the %zu of config.json", c->n_layers);
    return HLD_OK;
}
