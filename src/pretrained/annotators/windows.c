#include "pretrained/annotators/windows.h"

#include <stdio.h>

#include "base/error.h"
#include "base/pieces.h"

static bool add_row(window_batch *batch, uint32_t id, size_t slot)
{
    return array_push(&batch->ids, id) && array_push(&batch->slots, (uint32_t)slot);
}

bool add_windows(window_batch *batch, const text_model *encoder, size_t longest,
                 const uint32_t *ids, const uint32_t *places, size_t n, size_t first_slot)
{
    const tokeniser_facts *facts = tokeniser_about(encoder->tokeniser);
    size_t room = window_room(encoder, longest);
    bool ok = true;
    for (size_t w = 0; ok && w < count_pieces(n, room); w++) {
        extent window = piece_of(n, room, w);
        ok = array_push(&batch->lengths, (uint32_t)window.n + 2) &&
             add_row(batch, facts->first_id, UNUSED_SLOT);
        for (size_t i = window.first; ok && i < window.first + window.n; i++)
            ok = add_row(batch, ids[i], first_slot + (places ? places[i] : 0));
        ok = ok && add_row(batch, facts->last_id, UNUSED_SLOT);
    }
    return ok;
}

void window_batch_free(window_batch *batch)
{
    free(batch->ids.at);
    free(batch->slots.at);
    free(batch->lengths.at);
}

hld_status run_frozen(float *out, frozen_runner *runner, const text_model *encoder,
                      const uint32_t *ids, uint32_t length, hld_error *err)
{
    const pretrained_part *part = &encoder->part;
    const transformer *network = runner->pass.model = &encoder->network;
    size_t size = length * network->config.width * sizeof *out;
    char what[32];
    snprintf(what, sizeof what, "stage %zu", network->n_frozen);
    cache_key key = part_cache_key(part, what, (slice){(const char *)ids, length * sizeof *ids});
    if (disk_cache_get(&runner->cached, part->cache, key) && runner->cached.n == size) {
        memcpy(out, runner->cached.at, size);
        return HLD_OK;
    }
    TRY(pass_start(&runner->pass, (sequences){ids, &length, 1, length}, err));
    pass_forward(&runner->pass, 0, network->n_frozen);
    TRY(pass_read(out, &runner->pass, err));
    disk_cache_put(part->cache, key, (slice){(const char *)out, size});
    return HLD_OK;
}

hld_status run_tuned(float *states, pass *p, hld_error *err)
{
    if (p->model->n_frozen > 0)
        pass_write(p, states);
    pass_forward(p, p->model->n_frozen, p->model->n_stages);
    return pass_read(states, p, err);
}

void frozen_runner_free(frozen_runner *runner)
{
    pass_free(&runner->pass);
    buffer_free(&runner->cached);
}
