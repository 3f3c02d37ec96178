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
} scorer_set;

hld_status scorers_score(const hld_result **out, scorer_set *set, size_t worker, slice text,
                         hld_error *err);
void scorers_free(scorer_set *set);

#endif
