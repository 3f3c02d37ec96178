#include "jobs/scorers.h"

#include "base/error.h"
#include "detect/model.h"
#include "jobs/documents.h"

static uint32_t bit_of(const scorer_set *set, const hld_model *model)
{
    uint32_t bit = 1;
    for (const hld_model *m = set->model; m != model; m = m->next)
        bit <<= 1;
    return bit;
}

hld_status scorers_score(const hld_result **out, scorer_set *set, size_t worker, slice text,
                         hld_error *err)
{
    if (!set->at[worker])
        TRY(hld_scorer_new(set->model, set->options, &set->at[worker], err));
    TRY(hld_score(set->at[worker], text.at, text.n, out, err));
    /* Workers share this cache line, so it is written only when it changes. */
    if (!(set->used[worker] & bit_of(set, (*out)->model)))
        set->used[worker] |= bit_of(set, (*out)->model);
    return HLD_OK;
}

void scorers_done(scorer_set *set, size_t worker, slice text)
{
    if (text.n <= MAX_IDLE_BYTES)
        return;
    hld_scorer_free(set->at[worker]);
    set->at[worker] = nullptr;
}

bool scorers_used(const scorer_set *set, const hld_model *model)
{
    uint32_t used = 0;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        used |= set->used[i];
    return (used ? used : 1) & bit_of(set, model);
}

void scorers_name_models(buffer *out, const scorer_set *set)
{
    for (const hld_model *m = set->model; m; m = m->next)
        if (scorers_used(set, m))
            buffer_printf(out, "%s%s", out->n ? "," : "", m->id);
}

void scorers_free(scorer_set *set)
{
    for (size_t i = 0; i < MAX_WORKERS; i++)
        hld_scorer_free(set->at[i]);
}
