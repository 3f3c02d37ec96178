#include "pretrained/mhfd/learner.h"

#include "base/error.h"

hld_status learner_open(learner *l, uint64_t seed, hld_error *err)
{
    head *h = &l->head;
    l->tuning = calloc(4 * h->n_parameters + 3 * h->n_features, sizeof *l->tuning);
    if (!l->tuning)
        return fail_memory(err);
    head_lay_out(h, l->tuning);
    head_initialise(h, seed);
    h->centres = l->tuning + 4 * h->n_parameters;
    h->scales = h->centres + h->n_features;
    h->references = h->scales + h->n_features;
    for (size_t i = 0; i < h->n_features; i++)
        h->scales[i] = 1;
    TRY(batch_encoder_open(&l->batcher, l->encoder, l->n_workers, err));
    return cpu_device.open(&l->cpu, l->n_workers, err);
}

void learner_close(learner *l)
{
    batch_encoder_close(&l->batcher);
    device_close(l->cpu);
    float *arrays[] = {l->tuning,    l->adapted.at, l->adapter_trace.at, l->sums.at,
                       l->d_sums.at, l->counts.at,  l->fusion.memory.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    *l = (learner){};
}

/* A row's slot is its sentence, among all those of the batch. */
static bool gather_windows(learner *l)
{
    size_t n_slots = UNUSED_SLOT + 1, width = l->head.encoder_width;
    window_batch_clear(&l->batcher.windows);
    for (const passage_example *e = l->batch; e < l->batch + l->fusion.n; e++) {
        if (!add_windows(&l->batcher.windows, l->encoder, MHFD_WINDOW, e->ids, e->sentences,
                         e->n_pieces, n_slots))
            return false;
        n_slots += e->n_sentences;
    }
    size_t n_rows = l->batcher.windows.ids.n;
    if (!resize_to_zeros(&l->counts, n_slots))
        return false;
    for (size_t row = 0; row < n_rows; row++)
        l->counts.at[l->batcher.windows.slots.at[row]]++;
    return resize_to_zeros(&l->sums, n_slots * width) &&
           resize_to_zeros(&l->d_sums, n_slots * width) &&
           resize_to_zeros(&l->adapted, n_rows * width) &&
           resize_to_zeros(&l->adapter_trace, 2 * n_rows * l->head.adapter_width);
}

static hld_status encode(learner *l, dropout drop, hld_error *err)
{
    const window_batch *w = &l->batcher.windows;
    TRY(encode_batch(&l->batcher, drop, err));
    adapt(l->cpu, l->adapted.at, l->adapter_trace.at, &l->head, l->batcher.states.at, w->ids.n);
    cpu_device.scatter(l->cpu, l->sums.at, l->adapted.at, w->slots.at, w->ids.n,
                       l->head.encoder_width);
    return HLD_OK;
}

static sentence_states sentences_of(const learner *l, size_t text, size_t first_slot)
{
    return (sentence_states){l->sums.at + first_slot * l->head.encoder_width,
                             l->counts.at + first_slot, l->batch[text].n_sentences};
}

hld_status learner_forward(learner *l, const passage_example *batch, size_t n, dropout drop,
                           hld_error *err)
{
    const head *h = &l->head;
    fusion *f = &l->fusion;
    l->batch = batch;
    if (!fusion_start(f, h, n) || (h->encoder_width && !gather_windows(l)))
        return fail_memory(err);
    if (l->batcher.windows.ids.n > 0)
        TRY(encode(l, drop, err));
    for (size_t text = 0, slot = UNUSED_SLOT + 1; text < n; slot += batch[text++].n_sentences) {
        for (const head_group *group = h->groups; group < h->groups + h->n_groups; group++) {
            float *inputs = features_in(f->inputs, f, group, text);
            if (group->id == GROUP_SEMANTIC)
                semantic_features(inputs, sentences_of(l, text, slot), h);
            else
                head_standardise(inputs, h, group,
                                 batch[text].features + place_in_example(h, group->first));
        }
    }
    fusion_forward(l->cpu, f);
    return device_check(l->cpu, err);
}

hld_status learner_back(learner *l, hld_error *err)
{
    const head *h = &l->head;
    fusion *f = &l->fusion;
    size_t width = h->encoder_width, n_rows = l->batcher.windows.ids.n;
    fusion_back(l->cpu, f, true);
    if (n_rows == 0)
        return device_check(l->cpu, err);
    for (size_t text = 0, slot = UNUSED_SLOT + 1; text < f->n; slot += l->batch[text++].n_sentences)
        semantic_features_back(l->d_sums.at + slot * width,
                               features_in(f->d_inputs, f, &h->groups[0], text),
                               sentences_of(l, text, slot), h);
    float *d_states = l->adapted.at;
    cpu_device.clear(l->cpu, d_states, n_rows * width);
    cpu_device.gather(l->cpu, d_states, l->d_sums.at, l->batcher.windows.slots.at, n_rows, width);
    adapt_back(l->cpu, d_states, l->adapter_trace.at, h, l->batcher.states.at, n_rows);
    TRY(device_check(l->cpu, err));
    return encode_batch_back(&l->batcher, d_states, err);
}
