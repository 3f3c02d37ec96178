#include "jobs/scorers.h"

#include "base/error.h"

hld_status scorers_score(const hld_result **out, scorer_set *set, size_t worker, slice text,
                         hld_error *err)
{
    if (!set->at[worker])
        TRY(hld_scorer_new(set->model, set->options, &set->at[worker], err));
    return hld_score(set->at[worker], text.at, text.n, out, err);
}

void scorers_free(scorer_set *set)
{
    for (size_t i = 0; i < MAX_WORKERS; i++)
        hld_scorer_free(set->at[i]);
}
