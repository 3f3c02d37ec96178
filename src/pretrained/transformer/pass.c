#include "pretrained/transformer/pass.h"

#include "base/error.h"
#include "base/pages.h"

/* Places whose logits are held at once. */
#define LOGIT_ROWS ((size_t)MATRIX_BLOCK)

/* ---- Memory ---- */

static float *take(float_dealer *from, size_t n_rows, size_t width)
{
    return deal(from, round_up(n_rows * width, CACHE_LINE / sizeof(float)));
}

/* Without a way back, results replace their inputs. */
static void lay_out_scoring(pass *p, float_dealer *from)
{
    const transformer_config *c = &p->model->config;
    size_t n = p->batch.n_rows;
    float *x = p->start = p->embedded = take(from, n, c->width);
    p->update = take(from, n, c->width);
    p->active = take(from, n, MAX(c->inner_width, 3 * c->width));
    p->logits = take(from, is_decoder(c) ? MIN(n, LOGIT_ROWS) : 0, c->table_rows[TABLE_IDS]);
    float *attended = take(from, n, c->width);
    for (size_t i = 0; i < c->n_layers; i++)
        p->traces[i] = (layer_trace){p->active, nullptr, p->active, attended, x, x, x, x};
}

static void lay_out_learning(pass *p, float_dealer *from)
{
    const transformer_config *c = &p->model->config;
    size_t n = p->batch.n_rows, width = c->width;
    p->start = take(from, n, width);
    p->embedded = take(from, n, width);
    p->update = take(from, n, width);
    p->d_hidden = take(from, n, width);
    p->active = take(from, n, MAX(c->inner_width, 3 * width));
    p->distances = take(from, c->n_distances, width);
    p->d_distances = take(from, c->n_distances, width);
    p->d_projected_distances = take(from, c->n_distances, 3 * width);
    for (size_t i = MAX(p->model->n_frozen, 1) - 1; i < c->n_layers; i++) {
        layer_trace *trace = &p->traces[i];
        trace->projected = take(from, n, 3 * width);
        trace->distances = take(from, c->n_distances, 3 * width);
        trace->inner = take(from, n, c->inner_width);
        trace->attended = take(from, n, width);
        trace->first_sum = take(from, n, width);
        trace->middle = take(from, n, width);
        trace->second_sum = take(from, n, width);
        trace->out = take(from, n, width);
    }
}

static hld_status start(pass *p, sequences batch, hld_error *err)
{
    const device_kind *kind = p->model->kind;
    if (!p->device) {
        hld_status status = kind->open(&p->device, MAX(p->n_workers, 1), err);
        if (status != HLD_OK) {
            pass_free(p);
            return status;
        }
    }
    p->batch = batch;
    auto lay_out = p->learning ? lay_out_learning : lay_out_scoring;
    float_dealer counter = {};
    lay_out(p, &counter);
    if (counter.n > p->memory_size) {
        kind->release(p->memory);
        p->memory_size = counter.n + counter.n / 8;
        if (!(p->memory = kind->allocate(p->memory_size)))
            p->memory_size = 0;
    }
    if (!p->memory || !array_resize(&p->rows, batch.n_rows))
        return fail(err, HLD_ERR_MEMORY, "out of memory for %zu subwords at once%s", batch.n_rows,
                    p->learning ? "; lower --batch or raise --freeze" : "");
    lay_out(p, &(float_dealer){.at = p->memory});
    p->hidden = p->start;
    return HLD_OK;
}

hld_status pass_start(pass *p, sequences batch, hld_error *err)
{
    p->learning = false;
    p->dropout = (dropout){};
    return start(p, batch, err);
}

hld_status pass_start_learning(pass *p, sequences batch, dropout drop, hld_error *err)
{
    p->learning = true;
    p->dropout = drop;
    return start(p, batch, err);
}

void pass_write(pass *p, const float *states)
{
    p->device->kind->copy(p->device, p->hidden, states, p->batch.n_rows * p->model->config.width);
}

hld_status pass_read(float *out, pass *p, hld_error *err)
{
    p->device->kind->copy(p->device, out, p->hidden, p->batch.n_rows * p->model->config.width);
    return device_check(p->device, err);
}

void pass_free(pass *p)
{
    if (p->memory)
        p->device->kind->release(p->memory);
    device_close(p->device);
    free(p->rows.at);
    *p = (pass){.model = p->model, .n_workers = p->n_workers};
}

/* ---- Forward ---- */

typedef enum {
    DROP_WEIGHTS,
    DROP_ATTENDED,
    DROP_FED,
    N_DROPS
} drop_site;

static dropout dropout_at(const pass *p, size_t stage, drop_site site)
{
    return (dropout){scramble(p->dropout.key, (uint32_t)(stage * N_DROPS + site)), p->dropout.rate};
}

/* Each token's row of one of the embeddings' tables. */
static const uint32_t *rows_in_table(pass *p, size_t table)
{
    if (table == TABLE_IDS)
        return p->batch.ids;
    uint32_t *row = p->rows.at, first = (uint32_t)p->model->config.first_position;
    for (size_t s = 0; s < p->batch.n_sequences; s++)
        for (uint32_t position = 0; position < p->batch.lengths[s]; position++)
            *row++ = table == TABLE_POSITIONS ? first + position : 0;
    return p->rows.at;
}

static void embed(pass *p)
{
    const transformer_config *c = &p->model->config;
    const embedding_stage *e = &p->model->embedding;
    device *d = p->device;
    size_t n = p->batch.n_rows;
    d->kind->clear(d, p->embedded, n * c->width);
    for (size_t table = 0; table < N_TABLES; table++)
        if (c->table_rows[table] > 0)
            d->kind->gather(d, p->embedded, e->tables[table], rows_in_table(p, table), n, c->width);
    if (!is_decoder(c))
        d->kind->normalise(d, p->start, p->embedded, &e->norm, n);
    if (p->learning)
        d->kind->add(d, p->start, nullptr, p->start, n * c->width, dropout_at(p, 0, DROP_FED));
    p->hidden = p->start;
}

static const float *normalised_distances(const pass *p)
{
    return p->model->distances ? p->model->distances : p->distances;
}

static attention attention_in(const pass *p, size_t stage)
{
    const transformer *t = p->model;
    const transformer_config *c = &t->config;
    attention a = {.projected = p->traces[stage - 1].projected,
                   .lengths = p->batch.lengths,
                   .n_sequences = p->batch.n_sequences,
                   .n_rows = p->batch.n_rows,
                   .n_heads = c->n_heads,
                   .width = c->width,
                   .causal = is_decoder(c),
                   .drop = dropout_at(p, stage, DROP_WEIGHTS),
                   .n_distances = c->n_distances};
    if (c->n_distances > 0) {
        a.distances = p->learning ? p->traces[stage - 1].distances : t->layers[stage - 1].distances;
        a.buckets = t->buckets + c->max_length - 1;
    }
    return a;
}

/* An encoder normalises each half's sum, and a decoder a copy of its input. */
static const float *enter_half(const pass *p, const layer_norm *norm, const float *x)
{
    if (!is_decoder(&p->model->config))
        return x;
    p->device->kind->normalise(p->device, p->update, x, norm, p->batch.n_rows);
    return p->update;
}

static void leave_half(const pass *p, float *out, float *sum, const layer_norm *norm,
                       const float *x, dropout drop)
{
    device *d = p->device;
    d->kind->add(d, sum, x, p->update, p->batch.n_rows * norm->width, drop);
    if (!is_decoder(&p->model->config))
        d->kind->normalise(d, out, sum, norm, p->batch.n_rows);
}

static void layer_forward(pass *p, size_t stage)
{
    const transformer_config *c = &p->model->config;
    const transformer_layer *layer = &p->model->layers[stage - 1];
    const layer_trace *trace = &p->traces[stage - 1];
    const attention a = attention_in(p, stage);
    device *d = p->device;
    size_t n = p->batch.n_rows;

    const float *in = enter_half(p, &layer->attention_norm, p->hidden);
    linear_forward(d, trace->projected, &layer->project, in, n);
    if (a.distances && p->learning)
        linear_forward(d, trace->distances, &layer->project, normalised_distances(p),
                       c->n_distances);
    d->kind->attend(d, trace->attended, &a);
    linear_forward(d, p->update, &layer->merge, trace->attended, n);
    leave_half(p, trace->middle, trace->first_sum, &layer->attention_norm, p->hidden,
               dropout_at(p, stage, DROP_ATTENDED));

    in = enter_half(p, &layer->feed_forward_norm, trace->middle);
    linear_forward(d, trace->inner, &layer->expand, in, n);
    d->kind->activate(d, p->active, trace->inner, n * c->inner_width,
                      is_decoder(c) ? GELU_TANH : GELU);
    linear_forward(d, p->update, &layer->contract, p->active, n);
    leave_half(p, trace->out, trace->second_sum, &layer->feed_forward_norm, trace->middle,
               dropout_at(p, stage, DROP_FED));
    p->hidden = trace->out;
}

void pass_forward(pass *p, size_t first_stage, size_t end_stage)
{
    const transformer *t = p->model;
    if (t->config.n_distances > 0 && !t->distances)
        p->device->kind->normalise(p->device, p->distances, t->embedding.distances,
                                   &t->embedding.distance_norm, t->config.n_distances);
    for (size_t stage = first_stage; stage < end_stage; stage++)
        stage == 0 ? embed(p) : layer_forward(p, stage);
}

static const float *find_logits(pass *p, device *d, size_t first, size_t n)
{
    const transformer *t = p->model;
    d->kind->normalise(d, p->update, p->hidden + first * t->config.width, &t->embedding.norm, n);
    linear_forward(d, p->logits, &t->vocabulary, p->update, n);
    return p->logits;
}

hld_status pass_predict(prediction *out, pass *p, pass *observer, const uint32_t *next_ids,
                        hld_error *err)
{
    device *d = p->device;
    if (observer)
        TRY(device_check(observer->device, err));
    for (size_t first = 0; first < p->batch.n_rows; first += LOGIT_ROWS) {
        size_t n = MIN(LOGIT_ROWS, p->batch.n_rows - first);
        const forecast f = {.logits = find_logits(p, d, first, n),
                            .observed = observer ? find_logits(observer, d, first, n) : nullptr,
                            .ids = next_ids + first,
                            .n_rows = n,
                            .n_ids = p->model->vocabulary.n_out};
        d->kind->predict(d, out + first, &f);
    }
    return device_check(d, err);
}

/* ---- Backward, for encoders. `d_hidden` goes down the stages. ---- */

/* Leaves the gradient of the half's own result in `update`. */
static void leave_half_back(const pass *p, const float *sum, const layer_norm *norm, dropout drop)
{
    device *d = p->device;
    norm_back(d, p->d_hidden, norm, p->model->n_tuned, sum, p->batch.n_rows);
    d->kind->add(d, p->update, nullptr, p->d_hidden, p->batch.n_rows * norm->width, drop);
}

static void feed_forward_back(const pass *p, size_t stage)
{
    const transformer_layer *layer = &p->model->layers[stage - 1];
    const layer_trace *trace = &p->traces[stage - 1];
    device *d = p->device;
    size_t n = p->batch.n_rows, n_inner = n * layer->expand.n_out, to_gradient = p->model->n_tuned;
    leave_half_back(p, trace->second_sum, &layer->feed_forward_norm,
                    dropout_at(p, stage, DROP_FED));
    d->kind->activate(d, p->active, trace->inner, n_inner, GELU);
    linear_learn(d, &layer->contract, to_gradient, p->update, p->active, n);

    float *d_inner = p->active;
    linear_back(d, d_inner, false, &layer->contract, p->update, n);
    d->kind->activate_back(d, d_inner, trace->inner, n_inner);
    linear_learn(d, &layer->expand, to_gradient, d_inner, trace->middle, n);
    linear_back(d, p->d_hidden, true, &layer->expand, d_inner, n);
}

static void attention_back(const pass *p, size_t stage)
{
    const transformer *t = p->model;
    const transformer_layer *layer = &t->layers[stage - 1];
    const layer_trace *trace = &p->traces[stage - 1];
    const attention a = attention_in(p, stage);
    device *d = p->device;
    size_t n = p->batch.n_rows;
    leave_half_back(p, trace->first_sum, &layer->attention_norm,
                    dropout_at(p, stage, DROP_ATTENDED));
    linear_learn(d, &layer->merge, t->n_tuned, p->update, trace->attended, n);

    float *d_attended = trace->attended, *d_projected = p->active;
    linear_back(d, d_attended, false, &layer->merge, p->update, n);
    d->kind->attend_back(d, d_projected, p->d_projected_distances, d_attended, &a);
    const float *in = stage > MAX(t->n_frozen, 1) ? p->traces[stage - 2].out : p->start;
    linear_learn(d, &layer->project, t->n_tuned, d_projected, in, n);
    if (stage > t->n_frozen)
        linear_back(d, p->d_hidden, true, &layer->project, d_projected, n);
    if (!a.distances)
        return;
    linear_learn(d, &layer->project, t->n_tuned, p->d_projected_distances, normalised_distances(p),
                 a.n_distances);
    if (t->n_frozen == 0)
        linear_back(d, p->d_distances, stage < t->config.n_layers, &layer->project,
                    p->d_projected_distances, a.n_distances);
}

static void embed_back(pass *p)
{
    const transformer_config *c = &p->model->config;
    const embedding_stage *e = &p->model->embedding;
    device *d = p->device;
    size_t n = p->batch.n_rows, to_gradient = p->model->n_tuned;
    d->kind->add(d, p->d_hidden, nullptr, p->d_hidden, n * c->width, dropout_at(p, 0, DROP_FED));
    norm_back(d, p->d_hidden, &e->norm, to_gradient, p->embedded, n);
    for (size_t table = 0; table < N_TABLES; table++)
        if (c->table_rows[table] > 0)
            d->kind->scatter(d, (float *)e->tables[table] + to_gradient, p->d_hidden,
                             rows_in_table(p, table), n, c->width);
    if (c->n_distances == 0)
        return;
    float *gradient = (float *)e->distances + to_gradient;
    norm_back(d, p->d_distances, &e->distance_norm, to_gradient, e->distances, c->n_distances);
    d->kind->add(d, gradient, gradient, p->d_distances, c->n_distances * c->width, (dropout){});
}

hld_status pass_back(pass *p, const float *d_hidden, hld_error *err)
{
    const transformer *t = p->model;
    p->device->kind->copy(p->device, p->d_hidden, d_hidden, p->batch.n_rows * t->config.width);
    for (size_t stage = t->config.n_layers; stage >= MAX(t->n_frozen, 1); stage--) {
        feed_forward_back(p, stage);
        attention_back(p, stage);
    }
    if (t->n_frozen == 0)
        embed_back(p);
    return device_check(p->device, err);
}
