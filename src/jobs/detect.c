/* hld detect: one result for each document. */
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "detect/model.h"
#include "jobs/documents.h"
#include "jobs/scorers.h"

typedef struct {
    result_style style;
    scorer_set scorers;
    _Atomic uint64_t n_with_verdict[HLD_MACHINE + 1];
} detection;

static hld_status score_document(void *context, buffer *out, size_t worker, const document *doc,
                                 hld_error *err)
{
    detection *d = context;
    reported_document reported = {
        .id = doc->id, .id_is_number = doc->id_is_number, .text = doc->text};
    TRY(scorers_score(&reported.result, &d->scorers, worker, doc->text, err));
    atomic_fetch_add_explicit(&d->n_with_verdict[reported.result->verdict], 1,
                              memory_order_relaxed);
    add_result(out, &d->style, &reported);
    return HLD_OK;
}

static void report_fault(void *context, buffer *out, const document *doc, const char *fault)
{
    const detection *d = context;
    reported_document reported = {.id = doc->id, .id_is_number = doc->id_is_number, .fault = fault};
    add_result(out, &d->style, &reported);
}

static hld_status choose_style(result_style *style, const hld_model *model, const job *j,
                               hld_error *err)
{
    const hld_options *options = j->options;
    *style = (result_style){.model = model,
                            .explain = options->explain,
                            .colour = options->colour,
                            .shaded_level = ALL_LEVELS};
    TRY(job_format(&style->format, j, N_FORMATS, err));
    if (style->explain && style->format == FORMAT_CSV)
        return fail(err, HLD_ERR_ARGUMENT, "--explain needs --format table or jsonl");
    if (options->level && !style->explain)
        return fail(err, HLD_ERR_ARGUMENT, "--level needs --explain");
    for (size_t level = 0; options->level && level < model->n_levels; level++)
        if (strcmp(options->level, model->levels[level].name) == 0)
            style->shaded_level = level;
    if (options->level && style->shaded_level == ALL_LEVELS)
        return fail(err, HLD_ERR_ARGUMENT, "the model has no level \"%s\"; hld info lists them",
                    options->level);
    return HLD_OK;
}

static void summarise(job *j, const hld_model *model, const detection *d)
{
    uint64_t flagged = d->n_with_verdict[HLD_MACHINE] + d->n_with_verdict[HLD_MIXED];
    uint64_t assessed = flagged + d->n_with_verdict[HLD_NO_EVIDENCE];
    uint64_t declined = d->n_with_verdict[HLD_CANNOT_ASSESS], unreadable = j->caller->unreadable;
    double fpr = j->options->fpr, expected = fpr * (double)assessed;
    if (assessed + declined + unreadable > 1)
        job_note(j,
                 "%" PRIu64 " flagged of %" PRIu64 " assessed; %" PRIu64 " not assessed, %" PRIu64
                 " unreadable. If people wrote them all, expect about %.*g false flags.",
                 flagged, assessed, declined, unreadable, expected < 100 ? 2 : 10,
                 expected < 100 ? expected : (double)(uint64_t)expected);
    if (flagged > 0 && !rate_is_measurable(fpr, model->calibration.n_texts))
        job_note(j,
                 "The rate %g is an extrapolation: this model was calibrated on %.0f human texts.",
                 fpr, model->calibration.n_texts);
}

static hld_status detect(job *j, const hld_model *model, hld_error *err)
{
    detection d = {.scorers = {.model = model, .options = j->options}};
    buffer header = {0};
    TRY(choose_style(&d.style, model, j, err));
    add_result_header(&header, &d.style);
    TRY(job_write_and_free(j, &header, err));

    const document_handler handler = {.stage = "scoring",
                                      .context = &d,
                                      .process = score_document,
                                      .process_fault = report_fault};
    hld_status status = for_each_document(j, &handler, err);
    scorers_free(&d.scorers);
    if (status == HLD_OK)
        summarise(j, model, &d);
    return status;
}

hld_status hld_detect(const hld_model *model, hld_job *caller, hld_error *err)
{
    return job_run(detect, WRITES_RESULTS, model, caller, err);
}
