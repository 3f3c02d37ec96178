#include "jobs/training.h"

#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "detect/shipped.h"
#include "jobs/documents.h"
#include "jobs/labels.h"
#include "train/fit_tagger.h"
#include "train/fit_vectors.h"

#define MIN_TRAINING_WORDS 5
#define WEIGHT_RANGE 1e6

typedef hld_status (*part_fitter)(model_writer *writer, const char *path, hld_error *err);

static hld_status copy_part(training *t, const char *part, const model_file *from, hld_error *err)
{
    const char *language;
    TRY(model_file_text(&language, from, "model", "language", err));
    if (!model_writer_copy_part(&t->writer, from, part))
        return fail(err, HLD_ERR_ARGUMENT, "%s has no %s to take", from->path, part);
    strncpy(t->language, language, MAX_NAME_LENGTH);
    return HLD_OK;
}

/* Takes a part from a model, the default one if `origin` is null, or fits it from a data file. */
static hld_status add_part(training *t, const char *part, const char *origin, part_fitter fit_part,
                           hld_error *err)
{
    if (origin && !is_shipped_model(origin) && !is_model_file(origin)) {
        TRY(job_progress(t->job, (hld_progress){.stage = part}, err));
        return fit_part(&t->writer, origin, err);
    }
    model_file from;
    TRY(open_named_model(&from, origin ? origin : DEFAULT_MODEL, err));
    hld_status status = copy_part(t, part, &from, err);
    model_file_close(&from);
    return status;
}

hld_status training_add_tagger(training *t, hld_error *err)
{
    return add_part(t, "tagger", t->job->options->tagger, fit_tagger, err);
}

hld_status training_add_vectors(training *t, hld_error *err)
{
    return add_part(t, "vectors", t->job->options->vectors, fit_vectors, err);
}

hld_status training_open(training *t, const char *annotators, hld_error *err)
{
    if (annotators) {
        model_writer_drop(&t->writer, "model", "annotators");
        model_writer_add_text(&t->writer, "model", "annotators", annotators);
    }
    analyses_free(t->analyses, t->job->n_workers);
    hld_model_close(t->model);
    t->analyses = nullptr;
    t->model = nullptr;
    TRY(model_writer_image(&t->image, &t->writer, err));
    TRY(model_open_unfinished(&t->model, buffer_slice(&t->image), t->job->options, err));
    t->analyses = analyses_new(t->model, t->job->n_workers);
    return t->analyses ? HLD_OK : fail_memory(err);
}

typedef struct {
    training *training;
    const text_reader *reader;
    _Atomic size_t n_mixed, n_short;
} reading;

static hld_status read_weight(float *out, const document *doc, const char *field, hld_error *err)
{
    slice text;
    double weight = 1;
    if (field && !document_field(&text, doc, field))
        return fail(err, HLD_ERR_INPUT, "no field \"%s\" for --weight-field", field);
    if (field &&
        (!parse_number(&weight, text) || weight < 1 / WEIGHT_RANGE || weight > WEIGHT_RANGE))
        return fail(err, HLD_ERR_INPUT, "the field \"%s\" must be a number from %g to %g", field,
                    1 / WEIGHT_RANGE, WEIGHT_RANGE);
    *out = (float)weight;
    return HLD_OK;
}

static hld_status encode_document(void *context, buffer *out, size_t worker, const document *doc,
                                  hld_error *err)
{
    reading *r = context;
    const hld_options *options = r->training->job->options;
    analysis *a = &r->training->analyses[worker];
    text_label label;
    TRY(document_label(&label, doc, options, err));
    training_text text = {.source = field_hash(doc, "source", 0),
                          .machine = label == LABEL_MACHINE};
    TRY(read_weight(&text.weight, doc, options->weight_field, err));
    TRY(analysis_start(a, doc->text, err));
    text.digest = analysis_digest(a);
    text.group = field_hash(doc, "group", text.digest);
    if (label == LABEL_MIXED)
        r->n_mixed++;
    else if (a->list.n_words < MIN_TRAINING_WORDS)
        r->n_short++;
    else
        r->reader->encode(r->reader->context, out, a, doc->text, text);
    return HLD_OK;
}

static hld_status collect(void *context, slice bytes, hld_error *err)
{
    const text_reader *reader = ((reading *)context)->reader;
    return reader->collect(reader->context, bytes, err);
}

hld_status training_read(training *t, const text_reader *reader, hld_error *err)
{
    reading r = {.training = t, .reader = reader};
    const document_handler handler = {
        .stage = "reading", .context = &r, .process = encode_document, .collect = collect};
    TRY(for_each_document(t->job, &handler, err));
    size_t n_repeats = reader->texts->n_repeats, n_mixed = r.n_mixed, n_short = r.n_short;
    if (n_repeats + n_mixed + n_short > 0)
        job_note(t->job, "Left out: %zu repeats, %zu mixed texts, %zu of under %d words.",
                 n_repeats, n_mixed, n_short, MIN_TRAINING_WORDS);
    if (reader->texts->n_conflicts > 0)
        job_note(t->job, "%zu of the repeats had the other label; the first was kept.",
                 reader->texts->n_conflicts);
    return HLD_OK;
}

hld_status show_fitting(void *context, size_t done, size_t total, hld_error *err)
{
    return job_progress(context, (hld_progress){"fitting", done, total, 0}, err);
}
