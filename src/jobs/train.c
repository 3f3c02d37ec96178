/* hld train: has the method fit its parts, says how that went, and writes the model. */
#include <string.h>

#include "base/error.h"
#include "detect/shipped.h"
#include "jobs/training.h"

static hld_status find_method(training_method *out, const char *name, hld_error *err)
{
    static const char *const families[][2] = {
        {"hld_pretrained_train_deep", "deep"},
        {"hld_pretrained_train_hld", "hld"},
        {"hld_pretrained_train_mhfd", "mhfd, encoder"},
        {"hld_pretrained_train_zero_shot",
         "log-probability, log-rank, entropy, gltr, lrr, fast-detectgpt, binoculars"}};
    *out = train_fast;
    if (strcmp(name, "fast") == 0)
        return HLD_OK;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (slice rest = slice_of(families[i][1]); rest.n > 0;) {
            const void *exported;
            if (!slice_is(slice_trim(slice_take(&rest, ',')), name))
                continue;
            TRY(pretrained_export(&exported, families[i][0], err));
            *out = *(const training_method *)exported;
            return HLD_OK;
        }
    }
    return fail(err, HLD_ERR_ARGUMENT, "--method takes one of fast, %s, %s, %s, %s; not \"%s\"",
                families[0][1], families[1][1], families[2][1], families[3][1], name);
}

static hld_status check_options(const hld_options *options, hld_error *err)
{
    if (!is_plain_name(slice_of(options->name), MAX_NAME_LENGTH) ||
        (options->language && !is_plain_name(slice_of(options->language), MAX_NAME_LENGTH)))
        return fail(err, HLD_ERR_ARGUMENT,
                    "--name and --language take up to %d letters, digits, dots and dashes",
                    MAX_NAME_LENGTH);
    return HLD_OK;
}

static void tell_how_it_went(training *t)
{
    double fpr = t->job->options->fpr;
    job_note(t->job, "Fitted on %s.", buffer_string(&t->summary.words));
    size_t n_human = t->summary.n_assessable_humans;
    if (n_human < t->summary.n_humans / 2)
        job_note(
            t->job,
            "Only %zu of the human texts would get a verdict from this model. The rest are too "
            "short, not prose, or not in the language of its vectors. For Chinese, give --language "
            "zh.",
            n_human);
    else if (!rate_is_measurable(fpr, (double)n_human))
        job_note(t->job,
                 "%zu human texts are too few to measure a false-positive rate of %g, so that "
                 "threshold is an extrapolation.",
                 n_human, fpr);
}

static hld_status tell_if_it_flags_little(job *j, slice image, hld_error *err)
{
    model_file file;
    calibration c = {};
    TRY(model_file_view(&file, image, "the new model", err));
    hld_status status = calibration_open(&c, &file, &main_calibration, err);
    if (status == HLD_OK && calibration_flags_little(&c, j->options->fpr))
        job_note(j,
                 "At a false-positive rate of %g it flags under a tenth of the held-out machine "
                 "texts. Use it with a higher --fpr, or train on more texts.",
                 j->options->fpr);
    model_file_close(&file);
    return status;
}

static hld_status build_model(training *t, hld_error *err)
{
    const hld_options *options = t->job->options;
    training_method method;
    TRY(find_method(&method, options->method, err));
    TRY(check_options(options, err));
    model_writer_add_text(&t->writer, "model", "name", options->name);
    model_writer_add_text(&t->writer, "model", "method", options->method);
    TRY(method(t, err));
    model_writer_add_text(&t->writer, "model", "language",
                          options->language ? options->language : t->language);
    model_writer_add_text(&t->writer, "model", "training", buffer_string(&t->summary.words));
    tell_how_it_went(t);
    return HLD_OK;
}

static hld_status train(job *j, const hld_model *, hld_error *err)
{
    training t = {.job = j, .language = UNKNOWN_LANGUAGE};
    hld_status status = build_model(&t, err);
    analyses_free(t.analyses, j->n_workers);
    hld_model_close(t.model);
    buffer_free(&t.summary.words);
    if (status == HLD_OK)
        status = model_writer_image(&t.image, &t.writer, err);
    if (status == HLD_OK)
        status = tell_if_it_flags_little(j, buffer_slice(&t.image), err);
    buffer_free(&t.image);
    if (status == HLD_OK)
        status = job_write_model(j, &t.writer, err);
    model_writer_free(&t.writer);
    return status;
}

hld_status hld_train(hld_job *caller, hld_error *err)
{
    return job_run(train, WRITES_MODEL, nullptr, caller, err);
}
