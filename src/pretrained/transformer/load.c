/* Reads an encoder's config.json and weights. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "pretrained/hub/json.h"
#include "pretrained/transformer/encoder.h"

#define MAX_LAYERS 128
#define MAX_POSITIONS 8192
#define MAX_IDS ((size_t)1 << 24)

typedef struct {
    encoder *encoder;
    matrix_precision precision;
    size_t n_types;
    float epsilon;
    const char *prefix; /* Of every tensor's name. */
    char layer[48];     /* Of the current layer's. */
} loading;

static hld_status require_text(json_object *config, const char *name, const char *wanted,
                               bool may_be_absent, const part_file *file, hld_error *err)
{
    json_object *member = json_member(config, name);
    if (slice_is(json_text(member), wanted) || (!member && may_be_absent))
        return HLD_OK;
    return fail_part_unsupported(err, file, EXAMPLE_ENCODER, "its %s is not \"%s\"", name, wanted);
}

static hld_status read_config(loading *l, json_object *config, const part_file *file,
                              hld_error *err)
{
    encoder *e = l->encoder;
    TRY(require_text(config, "model_type", "bert", false, file, err));
    TRY(require_text(config, "hidden_act", "gelu", true, file, err));
    TRY(require_text(config, "position_embedding_type", "absolute", true, file, err));
    if (json_flag(json_member(config, "is_decoder"), false))
        return fail_part_unsupported(err, file, EXAMPLE_ENCODER, "it is a decoder");
    const struct {
        const char *name;
        size_t *value, least, most;
    } sizes[] = {{"vocab_size", &e->n_ids, 1, MAX_IDS},
                 {"max_position_embeddings", &e->max_length, 3, MAX_POSITIONS},
                 {"type_vocab_size", &l->n_types, 1, MAX_POSITIONS},
                 {"hidden_size", &e->width, 1, MAX_ENCODER_WIDTH},
                 {"intermediate_size", &e->inner_width, 1, (size_t)8 * MAX_ENCODER_WIDTH},
                 {"num_attention_heads", &e->n_heads, 1, MAX_ENCODER_WIDTH},
                 {"num_hidden_layers", &e->n_layers, 1, MAX_LAYERS}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!json_count(sizes[i].value, json_member(config, sizes[i].name), sizes[i].most) ||
            *sizes[i].value < sizes[i].least)
            return fail_part_damaged(err, file, "its %s is not from %zu to %zu", sizes[i].name,
                                     sizes[i].least, sizes[i].most);
    if (e->width % e->n_heads != 0)
        return fail_part_damaged(err, file, "its heads do not divide its hidden_size");
    if (e->n_heads > HEADS_AT_ONCE)
        return fail_part_unsupported(err, file, EXAMPLE_ENCODER, "it has over %d heads",
                                     HEADS_AT_ONCE);
    json_object *epsilon = json_member(config, "layer_norm_eps");
    l->epsilon = epsilon ? (float)json_object_get_double(epsilon) : 1e-12f;
    if (!(l->epsilon > 0 && l->epsilon < 1))
        return fail_part_damaged(err, file, "its layer_norm_eps is not between 0 and 1");
    return HLD_OK;
}

static hld_status open_config(loading *l, const char *folder, hld_error *err)
{
    part_file file = {};
    json_object *config = nullptr;
    hld_status status = part_file_open(&file, folder, "config.json", err);
    if (status == HLD_OK)
        status = json_from_part(&config, &file, err);
    if (status == HLD_OK)
        status = read_config(l, config, &file, err);
    json_object_put(config);
    part_file_close(&file);
    return status;
}

static hld_status tensor(const float **out, const loading *l, const char *module, const char *field,
                         size_t rows, size_t columns, hld_error *err)
{
    char name[160];
    snprintf(name, sizeof name, "%s%s.%s.%s", l->prefix, l->layer, module, field);
    return safetensors_floats(out, l->encoder->file, name, rows, columns, err);
}

/* The first BERT checkpoints call these gamma and beta. */
static hld_status load_norm(layer_norm *norm, const loading *l, const char *module, hld_error *err)
{
    size_t width = l->encoder->width;
    norm->epsilon = l->epsilon;
    if (tensor(&norm->gain, l, module, "gamma", width, 0, nullptr) == HLD_OK)
        return tensor(&norm->bias, l, module, "beta", width, 0, err);
    TRY(tensor(&norm->gain, l, module, "weight", width, 0, err));
    return tensor(&norm->bias, l, module, "bias", width, 0, err);
}

static hld_status load_linear(weights **out, const loading *l, const char *module, size_t n_out,
                              size_t n_in, hld_error *err)
{
    const float *values, *bias;
    TRY(tensor(&values, l, module, "weight", n_out, n_in, err));
    TRY(tensor(&bias, l, module, "bias", n_out, 0, err));
    return weights_new(out, values, bias, n_out, n_in, l->precision, err);
}

/* Three projections of one input, as one. */
static hld_status load_projections(weights **out, const loading *l, hld_error *err)
{
    static const char *const modules[] = {"attention.self.query", "attention.self.key",
                                          "attention.self.value"};
    size_t width = l->encoder->width, size = width * width;
    const float *values[3], *biases[3];
    for (size_t i = 0; i < 3; i++) {
        TRY(tensor(&values[i], l, modules[i], "weight", width, width, err));
        TRY(tensor(&biases[i], l, modules[i], "bias", width, 0, err));
    }
    float *joined = malloc(3 * (size + width) * sizeof *joined);
    if (!joined)
        return fail_memory(err);
    for (size_t i = 0; i < 3; i++) {
        for (size_t row = 0; row < width; row++) {
            size_t place = i * width + attention_place(row, l->encoder->n_heads, width);
            memcpy(joined + place * width, values[i] + row * width, width * sizeof *joined);
            joined[3 * size + place] = biases[i][row];
        }
    }
    hld_status status =
        weights_new(out, joined, joined + 3 * size, 3 * width, width, l->precision, err);
    free(joined);
    return status;
}

static hld_status load_attention_output(weights **out, const loading *l, hld_error *err)
{
    size_t width = l->encoder->width;
    const float *values, *bias;
    TRY(tensor(&values, l, "attention.output.dense", "weight", width, width, err));
    TRY(tensor(&bias, l, "attention.output.dense", "bias", width, 0, err));
    float *moved = malloc(width * width * sizeof *moved);
    if (!moved)
        return fail_memory(err);
    for (size_t column = 0; column < width; column++) {
        size_t place = attention_place(column, l->encoder->n_heads, width);
        for (size_t row = 0; row < width; row++)
            moved[row * width + place] = values[row * width + column];
    }
    hld_status status = weights_new(out, moved, bias, width, width, l->precision, err);
    free(moved);
    return status;
}

static hld_status load_layer(encoder_layer *layer, const loading *l, hld_error *err)
{
    size_t width = l->encoder->width, inner = l->encoder->inner_width;
    TRY(load_projections(&layer->query_key_value, l, err));
    TRY(load_attention_output(&layer->attention_out, l, err));
    TRY(load_norm(&layer->after_attention, l, "attention.output.LayerNorm", err));
    TRY(load_linear(&layer->expand, l, "intermediate.dense", inner, width, err));
    TRY(load_linear(&layer->contract, l, "output.dense", width, inner, err));
    return load_norm(&layer->after_feed_forward, l, "output.LayerNorm", err);
}

/* Otherwise one file of weights could be run to several depths, under one digest. */
static hld_status check_no_more_layers(const loading *l, hld_error *err)
{
    const encoder *e = l->encoder;
    char name[96];
    snprintf(name, sizeof name, "%sencoder.layer.%zu.output.dense.weight", l->prefix, e->n_layers);
    if (safetensors_has(e->file, name))
        return fail_part_damaged(err, safetensors_file(e->file),
                                 "it has more layers than the %zu of config.json", e->n_layers);
    return HLD_OK;
}

hld_status encoder_open(encoder *e, const char *folder, matrix_precision precision, hld_error *err)
{
    *e = (encoder){};
    loading l = {.encoder = e, .precision = precision, .layer = "embeddings"};
    TRY(open_config(&l, folder, err));
    TRY(safetensors_open(&e->file, folder, err));
    l.prefix = safetensors_has(e->file, "bert.embeddings.word_embeddings.weight") ? "bert." : "";
    TRY(tensor(&e->of_id, &l, "word_embeddings", "weight", e->n_ids, e->width, err));
    TRY(tensor(&e->of_position, &l, "position_embeddings", "weight", e->max_length, e->width, err));
    TRY(tensor(&e->of_type, &l, "token_type_embeddings", "weight", l.n_types, e->width, err));
    TRY(load_norm(&e->after_embedding, &l, "LayerNorm", err));
    TRY(check_no_more_layers(&l, err));
    if (!(e->layers = calloc(e->n_layers, sizeof *e->layers)))
        return fail_memory(err);
    for (size_t i = 0; i < e->n_layers; i++) {
        snprintf(l.layer, sizeof l.layer, "encoder.layer.%zu", i);
        TRY(load_layer(&e->layers[i], &l, err));
        part_file_release(safetensors_file(e->file));
    }
    /* Of the settings, only these two do not show in the weights' shapes. */
    e->digest =
        part_file_digest(safetensors_file(e->file)) + e->n_heads + (uint64_t)(1e18 * l.epsilon);
    return HLD_OK;
}

void encoder_close(encoder *e)
{
    for (size_t i = 0; e->layers && i < e->n_layers; i++) {
        weights_free(e->layers[i].query_key_value);
        weights_free(e->layers[i].attention_out);
        weights_free(e->layers[i].expand);
        weights_free(e->layers[i].contract);
    }
    free(e->layers);
    safetensors_close(e->file);
}
