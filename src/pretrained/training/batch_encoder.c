#include "pretrained/training/batch_encoder.h"

#include "base/error.h"
#include "base/workers.h"

hld_status batch_encoder_open(batch_encoder *e, const text_model *model, size_t n_workers,
                              hld_error *err)
{
    *e = (batch_encoder){.model = model,
                         .pass = {.model = &model->network, .n_workers = n_workers},
                         .runners = calloc(n_workers, sizeof *e->runners)};
    if (!e->runners)
        return fail_memory(err);
    return model->network.tuning ? model->network.kind->open(&e->pass.device, n_workers, err)
                                 : HLD_OK;
}

void batch_encoder_close(batch_encoder *e)
{
    for (size_t i = 0; e->runners && i < e->pass.n_workers; i++)
        frozen_runner_free(&e->runners[i]);
    free(e->runners);
    pass_free(&e->pass);
    window_batch_free(&e->windows);
    free(e->states.at);
    *e = (batch_encoder){};
}

static hld_status run_window(void *context, size_t window, size_t worker, hld_error *err)
{
    batch_encoder *e = context;
    const uint32_t *lengths = e->windows.lengths.at;
    size_t row = 0;
    for (size_t before = 0; before < window; before++)
        row += lengths[before];
    return run_frozen(e->states.at + row * e->pass.model->config.width, &e->runners[worker],
                      e->model, e->windows.ids.at + row, lengths[window], err);
}

hld_status encode_batch(batch_encoder *e, dropout drop, hld_error *err)
{
    const window_batch *w = &e->windows;
    const transformer *network = e->pass.model;
    if (!array_resize(&e->states, w->ids.n * network->config.width))
        return fail_memory(err);
    if (network->n_frozen > 0)
        TRY(run_tasks(run_window, e, w->lengths.n, e->pass.n_workers, err));
    if (!network->tuning)
        return HLD_OK;
    const sequences batch = {w->ids.at, w->lengths.at, w->lengths.n, w->ids.n};
    TRY(pass_start_learning(&e->pass, batch, drop, err));
    return run_tuned(e->states.at, &e->pass, err);
}

hld_status encode_batch_back(batch_encoder *e, const float *d_states, hld_error *err)
{
    return e->pass.model->tuning ? pass_back(&e->pass, d_states, err) : HLD_OK;
}

parameter_set encoder_parameters(const batch_encoder *e, double rate)
{
    return (parameter_set){e->pass.device, e->pass.model->tuning, e->pass.model->n_tuned, rate};
}
