/* A scorer for each worker of a job, made when that worker first needs it. */
#ifndef HLD_JOBS_SCORERS_H
#define HLD_JOBS_SCORERS_H

#include "base/array.h"
#include "base/workers.h"

/* Zero it and set the first two members. */
typedef struct {
    const hld_model *model;
    const hld_options *options;
    hld_scorer *at[MAX_WORKERS];
    uint32_t used[MAX_WORKERS]; /* A bit for each model that gave a result. */
} scorer_set;

hld_status scorers_score(const hld_result **out, scorer_set *set, size_t worker, slice text,
                         hld_error *err);

/* Once done with a text's result: frees the scorer if that text made it large. */
void scorers_done(scorer_set *set, size_t worker, slice text);

/* Whether the model, which is the set's or one after it, gave a result. The first did if none has.
 */
bool scorers_used(const scorer_set *set, const hld_model *model);

/* Appends those models' ids, with commas between. */
void scorers_name_models(buffer *out, const scorer_set *set);

void scorers_free(scorer_set *set);

#endif
