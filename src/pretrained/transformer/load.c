/* Puts a transformer's stages on a device. A stage's parameters lie end to end in the order that
 * they are dealt here, which is part of the model format. */
#include "base/error.h"
#include "base/pages.h"
#include "pretrained/transformer/published.h"

typedef struct {
    transformer *t;
    const transformer_request *request;
    device *device;
    float_dealer tuned; /* The stages that are not frozen, on the device if they are to be tuned. */
    float *staging;     /* One layer, on the host. */
} loading;

static embedding_stage deal_embedding(float_dealer *from, const transformer_config *c)
{
    embedding_stage e = {};
    for (size_t i = 0; i < N_TABLES; i++)
        e.tables[i] = deal(from, c->table_rows[i] * c->width);
    e.norm = deal_norm(from, c->width, c->epsilon);
    e.distances = deal(from, c->n_distances * c->width);
    e.distance_norm = deal_norm(from, c->n_distances ? c->width : 0, c->epsilon);
    return e;
}

static transformer_layer deal_layer(float_dealer *from, const transformer_config *c)
{
    transformer_layer layer = {};
    layer.project = deal_linear(from, 3 * c->width, c->width);
    layer.merge = deal_linear(from, c->width, c->width);
    layer.attention_norm = deal_norm(from, c->width, c->epsilon);
    layer.expand = deal_linear(from, c->inner_width, c->width);
    layer.contract = deal_linear(from, c->width, c->inner_width);
    layer.feed_forward_norm = deal_norm(from, c->width, c->epsilon);
    return layer;
}

static size_t count_parameters(const transformer_config *c, size_t first_stage, size_t end_stage)
{
    float_dealer counter = {};
    for (size_t stage = first_stage; stage < end_stage; stage++)
        stage == 0 ? (void)deal_embedding(&counter, c) : (void)deal_layer(&counter, c);
    return counter.n;
}

/* Memory that lasts as long as the transformer. */
static hld_status keep(float **out, transformer *t, size_t n, hld_error *err)
{
    if (!array_reserve(&t->owned, t->owned.n + 1) || !(*out = t->kind->allocate(n)))
        return fail_memory(err);
    t->owned.at[t->owned.n++] = *out;
    return HLD_OK;
}

/* Points `*values` at a copy on the device. */
static hld_status move(const float **values, const loading *l, size_t n, hld_error *err)
{
    float *copy;
    if (n == 0)
        return HLD_OK;
    TRY(keep(&copy, l->t, n, err));
    l->t->kind->copy(l->device, copy, *values, n);
    *values = copy;
    return HLD_OK;
}

static hld_status move_norm(layer_norm *norm, const loading *l, hld_error *err)
{
    TRY(move(&norm->gain, l, norm->width, err));
    return move(&norm->bias, l, norm->width, err);
}

static void fix_linear(linear *matrix, const loading *l)
{
    matrix->fixed = l->t->kind->fix(l->device, matrix->values, matrix->bias, matrix->n_out,
                                    matrix->n_in, l->request->precision);
    matrix->values = matrix->bias = nullptr;
}

/* What every id's row has in common moves all logits alike, and would waste most of a byte. */
static hld_status fix_vocabulary(const loading *l, hld_error *err)
{
    transformer *t = l->t;
    size_t n_ids = t->config.table_rows[TABLE_IDS], width = t->config.width;
    const float *table = t->embedding.tables[TABLE_IDS];
    float *centred = allocate_pages((n_ids + 1) * width * sizeof *centred);
    if (!centred)
        return fail_memory(err);
    float *sum = memset(centred + n_ids * width, 0, width * sizeof *sum);
    cpu_device.sum_rows(nullptr, sum, table, n_ids, width);
    for (size_t id = 0; id < n_ids; id++)
        for (size_t i = 0; i < width; i++)
            centred[id * width + i] = table[id * width + i] - sum[i] * (1 / (float)n_ids);
    part_file_release(safetensors_file(t->file));
    t->vocabulary = (linear){.n_out = n_ids, .n_in = width, .values = centred};
    fix_linear(&t->vocabulary, l);
    free(centred);
    return HLD_OK;
}

static void copy_norm(const loading *l, const layer_norm *to, const layer_norm *from)
{
    l->t->kind->copy(l->device, (float *)to->gain, from->gain, to->width);
    l->t->kind->copy(l->device, (float *)to->bias, from->bias, to->width);
}

static hld_status load_embedding_to_tune(loading *l, hld_error *err)
{
    transformer *t = l->t;
    const transformer_config *c = &t->config;
    embedding_stage found, *e = &t->embedding;
    TRY(find_embedding(&found, t->file, c, err));
    *e = deal_embedding(&l->tuned, c);
    for (size_t i = 0; i < N_TABLES; i++)
        if (found.tables[i])
            t->kind->copy(l->device, (float *)e->tables[i], found.tables[i],
                          c->table_rows[i] * c->width);
    copy_norm(l, &e->norm, &found.norm);
    if (found.distances) {
        t->kind->copy(l->device, (float *)e->distances, found.distances, c->n_distances * c->width);
        copy_norm(l, &e->distance_norm, &found.distance_norm);
    }
    return HLD_OK;
}

/* Published tables are copied, so that nothing is read from the file once the model is open: it may
 * be overwritten under a server. Tuned ones are read where they lie. */
static hld_status load_fixed_embedding(loading *l, hld_error *err)
{
    transformer *t = l->t;
    const transformer_config *c = &t->config;
    embedding_stage *e = &t->embedding;
    if (t->n_frozen > 0)
        TRY(find_embedding(e, t->file, c, err));
    else
        *e = deal_embedding(&l->tuned, c);
    if (is_decoder(c))
        TRY(fix_vocabulary(l, err));
    for (size_t i = 0; t->n_frozen > 0 && i < N_TABLES; i++)
        TRY(move(&e->tables[i], l, c->table_rows[i] * c->width, err));
    part_file_release(safetensors_file(t->file));
    TRY(move_norm(&e->norm, l, err));
    if (c->n_distances == 0)
        return HLD_OK;
    TRY(move_norm(&e->distance_norm, l, err));
    TRY(keep(&t->distances, t, c->n_distances * c->width, err));
    t->kind->copy(l->device, t->distances, e->distances, c->n_distances * c->width);
    t->kind->normalise(l->device, t->distances, t->distances, &e->distance_norm, c->n_distances);
    return HLD_OK;
}

static hld_status fix_layer(transformer_layer *layer, const loading *l, hld_error *err)
{
    const transformer_config *c = &l->t->config;
    fix_linear(&layer->project, l);
    fix_linear(&layer->merge, l);
    fix_linear(&layer->expand, l);
    fix_linear(&layer->contract, l);
    TRY(move_norm(&layer->attention_norm, l, err));
    TRY(move_norm(&layer->feed_forward_norm, l, err));
    TRY(device_check(l->device, err));
    if (c->n_distances == 0)
        return HLD_OK;
    TRY(keep(&layer->distances, l->t, c->n_distances * 3 * c->width, err));
    linear_forward(l->device, layer->distances, &layer->project, l->t->distances, c->n_distances);
    return HLD_OK;
}

static hld_status load_layer(loading *l, size_t number, hld_error *err)
{
    transformer *t = l->t;
    transformer_layer *layer = &t->layers[number];
    bool frozen = number + 1 < t->n_frozen;
    float_dealer staged = {.at = l->staging};
    *layer = deal_layer(frozen || t->tuning ? &staged : &l->tuned, &t->config);
    if (frozen || t->tuning)
        TRY(read_layer(layer, t->file, &t->config, number, err));
    if (frozen || !t->tuning)
        return fix_layer(layer, l, err);
    t->kind->copy(l->device, l->tuned.at + l->tuned.n, staged.at, staged.n);
    *layer = deal_layer(&l->tuned, &t->config);
    return HLD_OK;
}

static hld_status plan_stages(loading *l, hld_error *err)
{
    transformer *t = l->t;
    const transformer_request *r = l->request;
    t->n_frozen = t->n_stages = t->config.n_layers + 1;
    if (r->to_tune || r->tuned)
        t->n_frozen = r->n_frozen_layers ? MIN(r->n_frozen_layers + 1, t->n_stages) : 0;
    t->n_tuned = count_parameters(&t->config, t->n_frozen, t->n_stages);
    l->tuned.at = (float *)r->tuned;
    if (r->tuned && r->n_tuned != t->n_tuned)
        return fail(err, HLD_ERR_MODEL,
                    "%s is not the encoder that was tuned; name that one with --encoder",
                    safetensors_file(t->file)->path);
    if (!r->to_tune || t->n_tuned == 0)
        return HLD_OK;
    TRY(keep(&t->tuning, t, 4 * t->n_tuned, err));
    t->kind->clear(l->device, t->tuning + t->n_tuned, 3 * t->n_tuned);
    l->tuned.at = t->tuning;
    return HLD_OK;
}

static hld_status list_buckets(transformer *t, hld_error *err)
{
    ptrdiff_t reach = (ptrdiff_t)t->config.max_length - 1;
    if (!(t->buckets = malloc((2 * reach + 1) * sizeof *t->buckets)))
        return fail_memory(err);
    for (ptrdiff_t distance = -reach; distance <= reach; distance++)
        t->buckets[reach + distance] = distance_bucket(&t->config, distance);
    return HLD_OK;
}

static hld_status load(loading *l, const char *folder, hld_error *err)
{
    transformer *t = l->t;
    const transformer_config *c = &t->config;
    TRY(transformer_config_read(&t->config, folder, l->request->decoder, err));
    TRY(safetensors_open(&t->file, folder, err));
    TRY(check_no_more_layers(t->file, c, err));
    TRY(t->kind->open(&l->device, 1, err));
    TRY(plan_stages(l, err));
    TRY(t->tuning && t->n_frozen == 0 ? load_embedding_to_tune(l, err)
                                      : load_fixed_embedding(l, err));
    if (c->n_distances > 0)
        TRY(list_buckets(t, err));
    t->layers = calloc(c->n_layers, sizeof *t->layers);
    l->staging = cpu_device.allocate(count_parameters(c, 1, 2));
    if (!t->layers || !l->staging)
        return fail_memory(err);
    for (size_t number = 0; number < c->n_layers; number++)
        TRY(load_layer(l, number, err));
    /* Of a BERT's settings, only these two do not show in the weights' shapes. */
    t->digest = part_file_digest(safetensors_file(t->file)) + c->n_heads +
                (uint64_t)(1e18 * c->epsilon) + ((c->first_position + c->max_distance) << 16);
    return device_check(l->device, err);
}

hld_status transformer_open(transformer *t, const char *folder, const transformer_request *request,
                            hld_error *err)
{
    *t = (transformer){.kind = request->kind};
    loading l = {.t = t, .request = request};
    hld_status status = load(&l, folder, err);
    device_close(l.device);
    free(l.staging);
    return status;
}

void transformer_close(transformer *t)
{
    for (size_t i = 0; t->layers && i < t->config.n_layers; i++) {
        t->kind->unfix(t->layers[i].project.fixed);
        t->kind->unfix(t->layers[i].merge.fixed);
        t->kind->unfix(t->layers[i].expand.fixed);
        t->kind->unfix(t->layers[i].contract.fixed);
    }
    if (t->vocabulary.fixed)
        t->kind->unfix(t->vocabulary.fixed);
    for (size_t i = 0; i < t->owned.n; i++)
        t->kind->release(t->owned.at[i]);
    free(t->owned.at);
    free(t->layers);
    free(t->buckets);
    safetensors_close(t->file);
    *t = (transformer){};
}
