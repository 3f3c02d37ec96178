#include "pretrained/deep/lessons.h"

#include "base/error.h"
#include "base/hash.h"
#include "pretrained/deep/reader.h"

#define LEARNING_RATE 1e-4

/* Returns the crop's loss, adds to the head's gradient, and turns the states into theirs.
 * states: [n + 2][width], with the special tokens' first and last */
static double learn_crop(float *states, float *head, const crop *c, size_t width, double weight)
{
    float *first = states + width, *end = first + c->n * width, *d_head = head + width + 1;
    double log_odds = head[width];
    for (const float *row = first; row < end; row += width)
        log_odds += dot(head, row, width) / (double)c->n;
    double slope = weight * (1 / (1 + exp(-log_odds)) - c->machine);
    float of_row = (float)(slope / (double)c->n);
    d_head[width] += (float)slope;
    for (float *row = first; row < end; row += width) {
        for (size_t i = 0; i < width; i++) {
            d_head[i] += of_row * row[i];
            row[i] = of_row * head[i];
        }
    }
    memset(states, 0, width * sizeof *states);
    memset(end, 0, width * sizeof *states);
    double against = c->machine ? -log_odds : log_odds;
    return weight * (fmax(against, 0) + log1p(exp(-fabs(against))));
}

hld_status find_reader_gradients(void *lessons, step_loss *loss, const uint32_t *crops, size_t n,
                                 dropout drop, hld_error *err)
{
    reader_lessons *l = lessons;
    batch_encoder *e = &l->batcher;
    size_t width = e->model->network.config.width;
    window_batch_clear(&e->windows);
    for (size_t i = 0; i < n; i++) {
        const crop *c = &l->crops[crops[i]];
        if (!add_windows(&e->windows, e->model, READER_WINDOW, c->ids, nullptr, c->n, UNUSED_SLOT))
            return fail_memory(err);
    }
    TRY(encode_batch(e, drop, err));
    double mean = 0;
    for (size_t i = 0, row = 0; i < n; row += e->windows.lengths.at[i++])
        mean += learn_crop(e->states.at + row * width, l->head, &l->crops[crops[i]], width,
                           1 / (double)n);
    *loss = (step_loss){mean, mean, 1};
    return encode_batch_back(e, e->states.at, err);
}

static hld_status run(reader_lessons *l, device *cpu, training *t, const crop_set *crops,
                      hld_error *err)
{
    const hld_options *o = t->job->options;
    const text_model *encoder = l->batcher.model;
    const uint64_t facts[] = {crops->digest, encoder->part.digest, encoder->part.precision,
                              encoder->network.n_frozen};
    const course c = {
        .head = {cpu, l->head, encoder->network.config.width + 1, o->head_learning_rate},
        .encoder = encoder_parameters(&l->batcher, given_or(o->learning_rate, LEARNING_RATE)),
        .n_examples = crops->list.n,
        .n_epochs = (size_t)given_or(o->epochs, 1),
        .digest = hash_bytes(facts, sizeof facts),
        .find_gradients = find_reader_gradients,
        .context = l};
    TRY(tune(&c, t->job, err));
    add_tuning_settings(&t->writer, &c, o);
    model_writer_add_number(&t->writer, "tuning", "subwords", (double)crops->n_subwords);
    return reader_write(&t->writer, &encoder->network, l->head, err);
}

hld_status tune_reader(training *t, const crop_set *crops, const text_model *encoder,
                       hld_error *err)
{
    device *cpu = nullptr;
    reader_lessons l = {.crops = crops->list.at,
                        .head = calloc(4 * (encoder->network.config.width + 1), sizeof *l.head)};
    hld_status status = l.head ? cpu_device.open(&cpu, 1, err) : fail_memory(err);
    if (status == HLD_OK)
        status = batch_encoder_open(&l.batcher, encoder, t->job->n_workers, err);
    if (status == HLD_OK)
        status = run(&l, cpu, t, crops, err);
    batch_encoder_close(&l.batcher);
    device_close(cpu);
    free(l.head);
    return status;
}
