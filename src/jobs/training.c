#include "jobs/training.h"

#include <stdatomic.h>
#include <stdio.h>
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

static hld_status copy_part(bool *by_characters, training *t, const char *part,
                            const model_file *from, hld_error *err)
{
    const char *language, *annotators;
    TRY(model_file_text(&language, from, "model", "language", err));
    TRY(model_file_text(&annotators, from, "model", "annotators", err));
    if (!model_writer_copy_part(&t->writer, from, part))
        return fail(err, HLD_ERR_ARGUMENT, "%s has no %s to take", from->path, part);
    if (strcmp(t->language, UNKNOWN_LANGUAGE) == 0)
        strncpy(t->language, language, MAX_NAME_LENGTH);
    *by_characters = strstr(annotators, characters_annotator.name) != nullptr;
    return HLD_OK;
}

#define SHIPPED_NAME_SIZE (MAX_NAME_LENGTH + sizeof "-fast")

static bool is_shipped_language(char name[static SHIPPED_NAME_SIZE], const char *language)
{
    snprintf(name, SHIPPED_NAME_SIZE, "%s-fast", language);
    return is_shipped_model(name);
}

/* From a model, or with `origin` null from the shipped one. */
static hld_status take_part(bool *by_characters, training *t, const char *part, const char *origin,
                            hld_error *err)
{
    char shipped[SHIPPED_NAME_SIZE];
    const char *language = t->job->options->language;
    if (!origin)
        origin = is_shipped_language(shipped, language ? language : t->language)
                     ? shipped
                     : HLD_DEFAULT_MODEL;
    model_file from;
    TRY(open_named_model(&from, origin, false, err));
    hld_status status = copy_part(by_characters, t, part, &from, err);
    model_file_close(&from);
    return status;
}

static bool is_data_file(const char *origin)
{
    return origin && !is_shipped_model(origin) && !is_model_file(origin);
}

hld_status training_add_vectors(training *t, hld_error *err)
{
    const char *origin = t->job->options->vectors, *language = t->job->options->language;
    char shipped[SHIPPED_NAME_SIZE];
    if (!origin && language && !is_shipped_language(shipped, language))
        return fail(err, HLD_ERR_ARGUMENT,
                    "hld ships no model for --language %s, so it needs --vectors and --tagger",
                    language);
    if (!is_data_file(origin))
        return take_part(&t->by_characters, t, "vectors", origin, err);
    TRY(job_progress(t->job, (hld_progress){.stage = "vectors"}, err));
    return fit_vectors(&t->by_characters, &t->writer, origin, err);
}

hld_status training_add_tagger(training *t, hld_error *err)
{
    const char *origin = t->job->options->tagger;
    if (is_data_file(origin)) {
        TRY(job_progress(t->job, (hld_progress){.stage = "tagger"}, err));
        return fit_tagger(&t->writer, origin, t->by_characters, err);
    }
    bool by_characters;
    TRY(take_part(&by_characters, t, "tagger", origin, err));
    if (by_characters != t->by_characters)
        return fail(
            err, HLD_ERR_ARGUMENT,
            "the tagger and the vectors are of different scripts; for Chinese, give --language zh");
    return HLD_OK;
}

hld_status training_open(training *t, const char *annotators, hld_error *err)
{
    if (annotators) {
        char all[128];
        snprintf(all, sizeof all, "%s%s", t->by_characters ? "characters " : "", annotators);
        model_writer_drop(&t->writer, "model", "annotators");
        model_writer_add_text(&t->writer, "model", "annotators", all);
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
