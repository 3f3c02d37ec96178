/* hld detect: one result for each document, and perhaps a report on them all. */
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "detect/model.h"
#include "formats/row_json.h"
#include "formats/stream.h"
#include "jobs/documents.h"
#include "jobs/scorers.h"
#include "report/html_report.h"
#include "report/result_json.h"

#define N_VERDICTS (HLD_MACHINE + 1)

typedef struct {
    job *job;
    result_style style;
    bool wanted[N_VERDICTS];
    scorer_set scorers;
    _Atomic uint64_t n_with_verdict[N_VERDICTS];
    _Atomic uint64_t n_dropped;
    atomic_bool has_fault;
    hld_error some_fault;

    /* With a report, what a worker gives for a document is the length of its result, that result,
     * and the report's entry. */
    bool reporting;
    html_report report;
    buffer results;
} detection;

static void add_if_wanted(buffer *out, detection *d, const document *doc,
                          const reported_document *reported)
{
    if (!d->wanted[verdict_of(reported)])
        atomic_fetch_add_explicit(&d->n_dropped, 1, memory_order_relaxed);
    else if (!d->job->options->keep_fields)
        add_result(out, &d->style, reported);
    else
        add_result_to_row(out, &d->style, reported, open_row_json(out, doc, ADDED_FIELD_PREFIX));
}

static void add_outcome(buffer *out, detection *d, const document *doc, const hld_result *result,
                        const char *fault)
{
    reported_document reported = {.id = doc->id,
                                  .id_is_number = doc->id_is_number,
                                  .text = doc->text,
                                  .result = result,
                                  .fault = fault};
    if (!d->reporting) {
        add_if_wanted(out, d, doc, &reported);
        return;
    }
    size_t start = out->n, length = 0;
    buffer_add(out, &length, sizeof length);
    add_if_wanted(out, d, doc, &reported);
    length = out->n - start - sizeof length;
    if (!out->failed)
        memcpy(out->at + start, &length, sizeof length);

    char of_text[SHA256_HEX_SIZE];
    reported.sha256 = doc->sha256;
    if (result && !doc->sha256) {
        sha256_hex(of_text, doc->text);
        reported.sha256 = of_text;
        reported.is_row = true;
    }
    add_report_entry(out, &d->report, &reported);
}

static hld_status score_document(void *context, buffer *out, size_t worker, const document *doc,
                                 hld_error *err)
{
    detection *d = context;
    const hld_result *result;
    TRY(scorers_score(&result, &d->scorers, worker, doc->text, err));
    atomic_fetch_add_explicit(&d->n_with_verdict[result->verdict], 1, memory_order_relaxed);
    add_outcome(out, d, doc, result, nullptr);
    scorers_done(&d->scorers, worker, doc->text);
    return HLD_OK;
}

static void report_fault(void *context, buffer *out, const document *doc, const char *fault)
{
    detection *d = context;
    if (!atomic_exchange(&d->has_fault, true))
        set_error(&d->some_fault, HLD_ERR_INPUT, "%s: %s", doc->path, fault);
    add_outcome(out, d, doc, nullptr, fault);
}

static hld_status collect_with_report(void *context, slice bytes, hld_error *err)
{
    detection *d = context;
    d->results.n = 0;
    while (bytes.n > 0) {
        size_t length;
        slice_read(&length, &bytes, sizeof length);
        buffer_add(&d->results, slice_cut(&bytes, length).at, length);
        report_take_entry(&d->report, &bytes);
    }
    return d->results.failed ? fail_memory(err) : job_write(d->job, buffer_slice(&d->results), err);
}

static hld_status write_report(void *context, slice bytes, hld_error *err)
{
    detection *d = context;
    if (d->job->report.file)
        TRY(destination_write(&d->job->report, bytes, err));
    return d->style.format == FORMAT_HTML ? job_write(d->job, bytes, err) : HLD_OK;
}

static hld_status choose_verdicts(bool *wanted, const hld_options *options, hld_error *err)
{
    if (options->keep && options->drop)
        return fail(err, HLD_ERR_ARGUMENT, "give --keep or --drop, not both");
    for (size_t verdict = 0; verdict < N_VERDICTS; verdict++)
        wanted[verdict] = !options->keep;
    slice names = slice_of(options->keep ? options->keep : options->drop ? options->drop : "");
    while (names.n > 0) {
        slice name = slice_trim(slice_take(&names, ','));
        hld_verdict verdict = HLD_CANNOT_ASSESS;
        while (verdict < N_VERDICTS && !slice_is_any_case(name, hld_verdict_name(verdict)))
            verdict++;
        if (verdict == N_VERDICTS)
            return fail(err, HLD_ERR_ARGUMENT,
                        "--%s takes machine, mixed, no-evidence or cannot-assess, not \"%.*s\"",
                        options->keep ? "keep" : "drop", (int)MIN(name.n, 60), name.at);
        wanted[verdict] = options->keep;
    }
    return HLD_OK;
}

static hld_status plan(detection *d, const hld_model *model, hld_error *err)
{
    const hld_options *options = d->job->options;
    output_format format;
    TRY(job_format(&format, d->job, N_FORMATS, err));
    if (options->keep_fields && format == FORMAT_TABLE && !options->format)
        format = FORMAT_JSONL;
    if (options->keep_fields && format != FORMAT_JSONL)
        return fail(err, HLD_ERR_ARGUMENT, "--keep-fields needs --format jsonl");
    if (options->explain && format == FORMAT_CSV)
        return fail(err, HLD_ERR_ARGUMENT, "--explain needs --format table or jsonl");
    if (options->level && !options->explain)
        return fail(err, HLD_ERR_ARGUMENT, "--level needs --explain");
    if (format == FORMAT_HTML && (options->keep || options->drop))
        return fail(err, HLD_ERR_ARGUMENT,
                    "--keep and --drop choose results, and a report covers every document");
    d->reporting = options->report || format == FORMAT_HTML;
    d->report.style = &d->style;
    TRY(choose_verdicts(d->wanted, options, err));
    return choose_style(&d->style, model, format, options, err);
}

/* As after a mistyped --text-field, where the faults would otherwise show only in the file. */
static hld_status check_any_was_read(job *j, const detection *d, hld_error *err)
{
    for (size_t verdict = 0; verdict < N_VERDICTS; verdict++)
        if (d->n_with_verdict[verdict] > 0)
            return HLD_OK;
    if (d->has_fault)
        TRY(job_keep_earlier_file(j, d->some_fault.message, err));
    if (d->has_fault && j->output.file)
        job_fault(j, "%s", d->some_fault.message);
    return HLD_OK;
}

static void summarise(job *j, const hld_model *model, const detection *d)
{
    uint64_t flagged = d->n_with_verdict[HLD_MACHINE] + d->n_with_verdict[HLD_MIXED];
    uint64_t assessed = flagged + d->n_with_verdict[HLD_NO_EVIDENCE];
    uint64_t declined = d->n_with_verdict[HLD_CANNOT_ASSESS], unreadable = j->caller->unreadable;
    uint64_t all = assessed + declined + unreadable;
    double fpr = j->options->fpr, expected = fpr * (double)assessed;
    if (all > 1)
        job_note(j,
                 "%" PRIu64 " flagged of %" PRIu64 " assessed; %" PRIu64 " not assessed, %" PRIu64
                 " unreadable. If people wrote them all, expect about %.*g false flags.",
                 flagged, assessed, declined, unreadable, expected < 100 ? 2 : 10,
                 expected < 100 ? expected : (double)(uint64_t)expected);
    if (j->options->keep || j->options->drop)
        job_note(j, "Kept %" PRIu64 " of %" PRIu64 ".", all - d->n_dropped, all);
    if (d->reporting && d->report.n_detailed < all)
        job_note(j, "The batch is too large for one report, which shows the evidence for %zu.",
                 d->report.n_detailed);
    for (; model; model = model->next) {
        if (!scorers_used(&d->scorers, model))
            continue;
        if (flagged > 0 && !rate_is_measurable(fpr, model->calibration.n_texts))
            job_note(j, "The rate %g is an extrapolation: %s was calibrated on %.0f human texts.",
                     fpr, model->id, model->calibration.n_texts);
        if (assessed > flagged && calibration_flags_little(&model->calibration, fpr))
            job_note(j, "At the rate %g %s misses nearly all machine texts; raise --fpr.", fpr,
                     model->id);
    }
}

static hld_status detect(job *j, const hld_model *model, hld_error *err)
{
    hld_options scoring = *j->options;
    detection d = {.job = j, .scorers = {.model = model, .options = &scoring}};
    buffer header = {};
    TRY(plan(&d, model, err));
    scoring.explain |= d.reporting;
    add_result_header(&header, &d.style);
    TRY(job_write_and_free(j, &header, err));

    const document_handler handler = {.stage = "scoring",
                                      .context = &d,
                                      .digests = d.reporting,
                                      .slow = model_has_pretrained_parts(model),
                                      .process = score_document,
                                      .process_fault = report_fault,
                                      .collect = d.reporting ? collect_with_report : nullptr};
    hld_status status = for_each_document(j, &handler, err);
    scorers_free(&d.scorers);
    scorers_name_models(&d.report.models, &d.scorers);
    if (status == HLD_OK)
        status = check_any_was_read(j, &d, err);
    if (status == HLD_OK && d.reporting)
        status = report_write(&d.report, write_report, &d, err);
    if (status == HLD_OK)
        summarise(j, model, &d);
    report_free(&d.report);
    buffer_free(&d.results);
    return status;
}

hld_status hld_detect(const hld_model *model, hld_job *caller, hld_error *err)
{
    return job_run(detect, WRITES_RESULTS_AND_REPORT, model, caller, err);
}
