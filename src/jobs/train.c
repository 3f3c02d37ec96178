/* hld train: gathers the annotators, reads the labelled texts, fits, and writes the model. */
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "detect/shipped.h"
#include "jobs/documents.h"
#include "jobs/labels.h"
#include "train/fit_fast.h"
#include "train/fit_tagger.h"
#include "train/fit_vectors.h"

#define MIN_TRAINING_WORDS 5
#define WEIGHT_RANGE 1e6

typedef struct {
    job *job;
    model_writer writer;
    buffer annotators_image;
    hld_model *annotators;
    analysis *analyses;
    fast_training fast;
    char language[MAX_NAME_LENGTH + 1];
    _Atomic size_t n_mixed, n_short;
} training;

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

/* Takes a part from a model, the default one if `origin` is NULL, or fits it from a data file. */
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

static hld_status add_annotators(training *t, hld_error *err)
{
    const hld_options *options = t->job->options;
    model_writer_add_text(&t->writer, "model", "name", options->name);
    model_writer_add_text(&t->writer, "model", "method", options->method);
    model_writer_add_text(&t->writer, "model", "annotators", "spelling tagger vectors discourse");
    TRY(add_part(t, "tagger", options->tagger, fit_tagger, err));
    TRY(add_part(t, "vectors", options->vectors, fit_vectors, err));
    /* "und" is the code for a language that is not known. */
    const char *language = options->language ? options->language
                           : *t->language    ? t->language
                                             : "und";
    model_writer_add_text(&t->writer, "model", "language", language);
    TRY(model_writer_image(&t->annotators_image, &t->writer, err));
    return model_open_annotators(&t->annotators, buffer_slice(&t->annotators_image), options, err);
}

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
    training *t = context;
    analysis *a = &t->analyses[worker];
    text_label label;
    TRY(document_label(&label, doc, t->job->options, err));
    training_text text = {.group = field_hash(doc, "group", 0),
                          .source = field_hash(doc, "source", 0),
                          .machine = label == LABEL_MACHINE};
    TRY(read_weight(&text.weight, doc, t->job->options->weight_field, err));
    TRY(analysis_start(a, doc->text, err));
    if (label == LABEL_MIXED)
        t->n_mixed++;
    else if (a->list.n_words < MIN_TRAINING_WORDS)
        t->n_short++;
    else
        examples_encode(out, &t->fast.examples, a, text);
    return HLD_OK;
}

static hld_status collect(void *context, slice bytes, hld_error *err)
{
    return examples_add(&((training *)context)->fast.examples, bytes, err);
}

static hld_status show_fitting(void *context, size_t done, size_t total, hld_error *err)
{
    return job_progress(context, (hld_progress){"fitting", done, total, 0}, err);
}

static hld_status check_options(const hld_options *options, hld_error *err)
{
    if (strcmp(options->method, "fast") != 0)
        return fail(err, HLD_ERR_ARGUMENT, "--method takes fast, not \"%s\"", options->method);
    if (options->language && !options->vectors)
        return fail(err, HLD_ERR_ARGUMENT,
                    "--language names the language of --vectors and --tagger, so it needs them");
    if (!is_plain_name(slice_of(options->name), MAX_NAME_LENGTH) ||
        (options->language && !is_plain_name(slice_of(options->language), MAX_NAME_LENGTH)))
        return fail(err, HLD_ERR_ARGUMENT,
                    "--name and --language take up to %d letters, digits, dots and dashes",
                    MAX_NAME_LENGTH);
    return HLD_OK;
}

static hld_status read_examples(training *t, hld_error *err)
{
    t->analyses = analyses_new(t->annotators, t->job->n_workers);
    if (!t->analyses)
        return fail_memory(err);
    const document_handler handler = {
        .stage = "reading", .context = t, .process = encode_document, .collect = collect};
    TRY(for_each_document(t->job, &handler, err));
    size_t n_repeats = t->fast.examples.n_repeats, n_mixed = t->n_mixed, n_short = t->n_short;
    if (n_repeats + n_mixed + n_short > 0)
        job_note(t->job, "Left out: %zu repeats, %zu mixed texts, %zu of under %d words.",
                 n_repeats, n_mixed, n_short, MIN_TRAINING_WORDS);
    if (t->fast.examples.n_conflicts > 0)
        job_note(t->job, "%zu of the repeats had the other label; the first was kept.",
                 t->fast.examples.n_conflicts);
    return HLD_OK;
}

static hld_status build_model(training *t, hld_error *err)
{
    const hld_options *options = t->job->options;
    const kernel_set *kernels;
    TRY(check_options(options, err));
    TRY(kernels_choose(&kernels, err));
    TRY(choose_fast_levels(&t->fast, options->levels, kernels, err));
    TRY(add_annotators(t, err));
    TRY(read_examples(t, err));
    TRY(fit_fast(&t->writer, &t->fast, err));

    job_note(t->job, "Fitted on %s.", t->fast.summary);
    size_t n_human = t->fast.examples.n_assessable_humans;
    if (n_human < t->fast.examples.n_in_class[0] / 2)
        job_note(
            t->job,
            "Only %zu of the human texts would get a verdict from this model. The rest are too "
            "short, not prose, or not in the language of its vectors.",
            n_human);
    else if (!rate_is_measurable(options->fpr, (double)n_human))
        job_note(t->job,
                 "%zu human texts are too few to measure a false-positive rate of %g, so that "
                 "threshold is an extrapolation.",
                 n_human, options->fpr);
    return job_write_model(t->job, &t->writer, err);
}

static hld_status train(job *j, const hld_model *unused, hld_error *err)
{
    (void)unused;
    training t = {.job = j,
                  .fast = {.cost = j->options->cost,
                           .n_workers = j->n_workers,
                           .progress = show_fitting,
                           .context = j}};
    hld_status status = build_model(&t, err);
    examples_free(&t.fast.examples);
    analyses_free(t.analyses, j->n_workers);
    hld_model_close(t.annotators);
    buffer_free(&t.annotators_image);
    model_writer_free(&t.writer);
    return status;
}

hld_status hld_train(hld_job *caller, hld_error *err)
{
    return job_run(train, WRITES_MODEL, NULL, caller, err);
}
