/* One batch holds each coalition, whose number has a bit for each group, and then the way. */
#include "pretrained/mhfd/shapley.h"

#include "base/error.h"
#include "base/shapley.h"

#define POINTS_ON_THE_WAY 8

static_assert(N_GROUPS <= MAX_PLAYERS);

static void fill_batch(fusion *f, const float *features, size_t n_coalitions)
{
    const head *h = f->head;
    for (size_t row = 0; row < f->n; row++) {
        for (const head_group *group = h->groups; group < h->groups + h->n_groups; group++) {
            float along = row < n_coalitions
                              ? (float)(row >> (group - h->groups) & 1)
                              : ((float)(row - n_coalitions) + 0.5f) / POINTS_ON_THE_WAY;
            float *inputs = features_in(f->inputs, f, group, row);
            for (size_t i = 0, at = group->first; i < group->n; i++, at++)
                inputs[i] = along * features[at] + (1 - along) * h->references[at];
        }
    }
}

hld_status share_among_groups(group_shares *out, float *slopes, device *d, fusion *f, const head *h,
                              const float *features, hld_error *err)
{
    size_t n_groups = MIN(h->n_groups, N_GROUPS); /* The bound is for the analyser. */
    size_t n_coalitions = (size_t)1 << n_groups;
    if (!fusion_start(f, h, n_coalitions + POINTS_ON_THE_WAY))
        return fail_memory(err);
    fill_batch(f, features, n_coalitions);
    fusion_forward(d, f);
    for (size_t row = n_coalitions; row < f->n; row++)
        f->d_logits[row] = 1.0f / POINTS_ON_THE_WAY;
    fusion_back(d, f, false);

    double logits[1 << N_GROUPS] = {};
    for (size_t coalition = 0; coalition < n_coalitions; coalition++)
        logits[coalition] = f->logits[coalition];
    *out = (group_shares){.base = f->logits[0]};
    for (size_t g = 0; g < n_groups; g++) {
        const head_group *group = &h->groups[g];
        out->values[g] = shapley_value(logits, g, n_groups);
        out->attention[g] = f->weights[g * f->n + n_coalitions - 1];
        if (slopes)
            d->kind->sum_rows(d, slopes + group->first,
                              features_in(f->d_inputs, f, group, n_coalitions), POINTS_ON_THE_WAY,
                              group->n);
    }
    return device_check(d, err);
}
