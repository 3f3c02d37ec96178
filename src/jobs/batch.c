/* Scores many texts in memory, on several threads, with a result for every one. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/options.h"
#include "base/workers.h"

struct hld_batch {
    size_t n_workers;
    hld_scorer *scorers[MAX_WORKERS];
    ARRAY(hld_result) results; /* Each owns what keep_result copied. */
};

/* One call of hld_batch_score. */
typedef struct {
    hld_batch *batch;
    const hld_text *texts;
    const hld_sink *sink;
    pthread_t caller;
    _Atomic size_t next_row;
} batch_run;

hld_status hld_batch_new(const hld_model *model, const hld_options *options, hld_batch **out,
                         hld_error *err)
{
    hld_options settings = *options_or_defaults(options);
    settings.explain = false;
    hld_batch *batch = calloc(1, sizeof *batch);
    *out = nullptr;
    if (!batch)
        return fail_memory(err);
    batch->n_workers = settings.threads > 0 ? (size_t)settings.threads : available_cores();
    hld_status status = HLD_OK;
    for (size_t i = 0; i < batch->n_workers && status == HLD_OK; i++)
        status = hld_scorer_new(model, &settings, &batch->scorers[i], err);
    if (status == HLD_OK)
        *out = batch;
    else
        hld_batch_free(batch);
    return status;
}

static void clear_results(hld_batch *batch)
{
    for (size_t row = 0; row < batch->results.n; row++) {
        const hld_result *r = &batch->results.at[row];
        free((void *)r->reason);
        free((void *)r->levels);
        free((void *)r->features);
        free((void *)r->attention);
        free((void *)r->spans);
        free((void *)r->omissions);
    }
    batch->results.n = 0;
}

void hld_batch_free(hld_batch *batch)
{
    if (!batch)
        return;
    clear_results(batch);
    for (size_t i = 0; i < batch->n_workers; i++)
        hld_scorer_free(batch->scorers[i]);
    free(batch->results.at);
    free(batch);
}

/* Null where there is nothing to copy. Running out of memory sets `*failed`. */
static void *copy_of(const void *bytes, size_t size, bool *failed)
{
    if (!bytes || size == 0)
        return nullptr;
    void *copy = malloc(size);
    *failed |= !copy;
    return copy ? memcpy(copy, bytes, size) : nullptr;
}

/* Copies a result, with the parts that its scorer is about to reuse. */
static hld_status keep_result(hld_result *kept, const hld_result *r, hld_error *err)
{
    bool failed = false;
    *kept = *r;
    kept->reason = copy_of(r->reason, r->reason ? strlen(r->reason) + 1 : 0, &failed);
    kept->levels = copy_of(r->levels, r->n_levels * sizeof *r->levels, &failed);
    kept->features = copy_of(r->features, r->n_levels * sizeof *r->features, &failed);
    kept->attention = copy_of(r->attention, r->n_levels * sizeof *r->attention, &failed);
    kept->spans = copy_of(r->spans, r->n_spans * sizeof *r->spans, &failed);
    kept->omissions = copy_of(r->omissions, r->n_omissions * sizeof *r->omissions, &failed);
    return failed ? fail_memory(err) : HLD_OK;
}

static hld_status score_text(hld_result *out, hld_scorer *scorer, const hld_text *text,
                             hld_error *err)
{
    const char *fault = text->fault;
    if (!fault) {
        const hld_result *result;
        hld_status status =
            hld_score(scorer, text->len ? text->bytes : "", text->len, &result, err);
        if (status != HLD_ERR_INPUT)
            return status == HLD_OK ? keep_result(out, result, err) : status;
        fault = err->message;
    }
    const hld_result unreadable = {
        .verdict = HLD_CANNOT_ASSESS, .reason = fault, .score = NAN, .probability = NAN};
    return keep_result(out, &unreadable, err);
}

/* Workers take a row at a time, since one long text may cost as much as thousands of others. */
static hld_status score_rows(void *context, size_t worker, size_t, hld_error *err)
{
    batch_run *run = context;
    const hld_sink *sink = run->sink;
    hld_batch *batch = run->batch;
    size_t n_rows = batch->results.n;
    bool reports = sink && sink->progress && pthread_equal(pthread_self(), run->caller);
    hld_status status = HLD_OK;
    for (size_t row; status == HLD_OK && (row = run->next_row++) < n_rows;) {
        const hld_progress progress = {"scoring", row, n_rows, row};
        status = reports && sink->progress(sink->context, &progress)
                     ? fail(err, HLD_ERR_STOPPED, "stopped by the caller")
                     : score_text(&batch->results.at[row], batch->scorers[worker], &run->texts[row],
                                  err);
    }
    run->next_row = n_rows; /* After a failure, this ends the other workers too. */
    return status;
}

hld_status hld_batch_score(hld_batch *batch, const hld_text *texts, size_t n_texts,
                           const hld_sink *sink, const hld_result **out, hld_error *err)
{
    *out = nullptr;
    clear_results(batch);
    if (n_texts == 0)
        return HLD_OK;
    if (!array_reserve(&batch->results, n_texts))
        return fail_memory(err);
    memset(batch->results.at, 0, n_texts * sizeof *batch->results.at);
    batch->results.n = n_texts;

    batch_run run = {.batch = batch, .texts = texts, .sink = sink, .caller = pthread_self()};
    size_t n_workers = MIN(batch->n_workers, n_texts);
    TRY(run_tasks(score_rows, &run, n_workers, n_workers, err));
    *out = batch->results.at;
    return HLD_OK;
}
