/* hld calibrate: the same model, with thresholds fitted to the caller's own human texts. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/string_set.h"
#include "detect/combining.h"
#include "jobs/documents.h"
#include "jobs/labels.h"
#include "train/excerpts.h"
#include "train/fit_calibration.h"

#define FEWEST_TEXTS 20

/* A deep model has three sets of thresholds, and any other the first. */
enum {
    WHOLE,
    IN_CASCADE,
    QUICK,
    MAX_SETS
};

typedef struct {
    job *job;
    analysis *analyses;
    string_set digests;
    size_t n_sets;
    ARRAY(calibration_score) scores[MAX_SETS];
    size_t n_repeats;
    _Atomic size_t n_not_human, n_not_assessed;
} calibrating;

/* What a worker passes on: this, and then for each piece a calibration_score of each set. */
typedef struct {
    uint64_t digest, n_scores;
} scored_text;

static void add_scores(buffer *out, piece_walk *walk, size_t n_sets, uint64_t source)
{
    const hld_model *model = walk->analysis->model;
    for (passage *p; (p = next_piece(walk)) != nullptr;) {
        double parts[MAX_LEVELS], whole = score_passage(parts, nullptr, model, p, 0);
        double quick = p->quick_score;
        const double scores[] = {[WHOLE] = whole,
                                 [IN_CASCADE] =
                                     is_sure(model->cascade.doubt, quick) ? quick : whole,
                                 [QUICK] = quick};
        calibration_score piece = {.words = (double)count_words(p->tokens, p->n),
                                   .source = source,
                                   .excerpt = walk->at_excerpt};
        for (size_t set = 0; set < MIN(n_sets, MAX_SETS); set++) {
            piece.score = scores[set];
            buffer_add(out, &piece, sizeof piece);
        }
    }
}

static hld_status score_document(void *context, buffer *out, size_t worker, const document *doc,
                                 hld_error *err)
{
    calibrating *c = context;
    text_label label = LABEL_HUMAN;
    hld_status status = document_label(&label, doc, c->job->options, err);
    if (status != HLD_OK && status != HLD_ERR_INPUT) /* A text needs no label here. */
        return status;
    if (label != LABEL_HUMAN) {
        c->n_not_human++;
        return HLD_OK;
    }
    analysis *a = &c->analyses[worker];
    TRY(analysis_start(a, doc->text, err));
    scored_text text = {.digest = analysis_digest(a)};
    piece_walk walk = {.analysis = a, .with_excerpts = true};
    size_t header = out->n;
    buffer_add(out, &text, sizeof text);
    add_scores(out, &walk, c->n_sets, field_hash(doc, "source", 0));
    TRY(annotation_check(a->annotations, err));
    if (!walked_text_is_assessable(&walk)) {
        c->n_not_assessed++;
        out->n = header;
    } else if (!out->failed) {
        text.n_scores = (out->n - header - sizeof text) / sizeof(calibration_score);
        memcpy(out->at + header, &text, sizeof text);
    }
    if (doc->text.n > MAX_IDLE_BYTES) {
        analysis_free(a);
        *a = (analysis){.model = a->model};
    }
    return HLD_OK;
}

static hld_status collect(void *context, slice bytes, hld_error *err)
{
    calibrating *c = context;
    while (bytes.n > 0) {
        scored_text text;
        uint32_t number;
        size_t n_texts = string_set_count(&c->digests);
        slice_read(&text, &bytes, sizeof text);
        bool ok =
            string_set_add(&c->digests, (slice){(char *)&text.digest, sizeof text.digest}, &number);
        for (size_t i = 0; ok && i < text.n_scores; i++) {
            calibration_score piece;
            slice_read(&piece, &bytes, sizeof piece);
            ok = number != n_texts || array_push(&c->scores[i % c->n_sets], piece);
        }
        if (!ok)
            return fail_memory(err);
        c->n_repeats += number != n_texts;
    }
    return HLD_OK;
}

static hld_status check_count(size_t n_texts, double fpr, hld_error *err)
{
    if (n_texts < FEWEST_TEXTS)
        return fail(err, HLD_ERR_INPUT, "too few usable human texts: %zu, and any rate needs %d",
                    n_texts, FEWEST_TEXTS);
    if (!rate_is_measurable(fpr, (double)n_texts))
        return fail(err, HLD_ERR_INPUT,
                    "%zu usable human texts cannot support a false-positive rate of %g, which "
                    "needs %.0f; give more, or pass --fpr %g",
                    n_texts, fpr, ceil(1 / fpr - 1), ceil(1000 / ((double)n_texts + 1)) / 1000);
    return HLD_OK;
}

static hld_status refit(model_writer *writer, calibrating *c, const hld_model *model,
                        hld_error *err)
{
    const document_handler handler = {.stage = "scoring",
                                      .slow = model_has_pretrained_parts(model),
                                      .context = c,
                                      .process = score_document,
                                      .collect = collect};
    TRY(for_each_document(c->job, &handler, err));
    size_t n_not_human = c->n_not_human, n_not_assessed = c->n_not_assessed;
    if (c->n_repeats + n_not_human + n_not_assessed > 0)
        job_note(c->job,
                 "Left out: %zu repeats, %zu not labelled human, %zu that cannot be assessed.",
                 c->n_repeats, n_not_human, n_not_assessed);
    size_t n_texts = string_set_count(&c->digests);
    if (model->next)
        job_note(c->job,
                 "This calibrates %s alone; for another language, name its model with --model.",
                 model->id);
    TRY(check_count(n_texts, c->job->options->fpr, err));
    const char *const parts[MAX_SETS + 1] = {main_calibration.human, cascade_calibration.human,
                                             quick_calibration.human};
    model_writer_copy_all_but(writer, &model->file, parts);
    for (size_t set = 0; set < c->n_sets; set++)
        TRY(fit_calibration(writer, parts[set], c->scores[set].at, c->scores[set].n, n_texts, err));
    job_note(c->job, "Calibrated on %zu human texts.", n_texts);
    return job_write_model(c->job, writer, err);
}

static hld_status calibrate(job *j, const hld_model *model, hld_error *err)
{
    if (model->cascading)
        return fail(err, HLD_ERR_ARGUMENT,
                    "open the model without \"cascade\": calibrating it refits the cascade too");
    model_writer writer = {};
    calibrating c = {.job = j,
                     .n_sets = model->cascade.n_levels > 0 ? MAX_SETS : 1,
                     .analyses = analyses_new(model, j->n_workers)};
    hld_status status = c.analyses ? refit(&writer, &c, model, err) : fail_memory(err);
    model_writer_free(&writer);
    analyses_free(c.analyses, j->n_workers);
    string_set_free(&c.digests);
    for (size_t set = 0; set < c.n_sets; set++)
        free(c.scores[set].at);
    return status;
}

hld_status hld_calibrate(const hld_model *model, hld_job *caller, hld_error *err)
{
    return job_run(calibrate, WRITES_MODEL, model, caller, err);
}
