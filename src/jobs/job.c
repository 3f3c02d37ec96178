#include "jobs/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/workers.h"
#include "formats/walk.h"
#include "report/escape.h"
#include "text/unicode.h"

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && slice_is_any_case(slice_of(dot), ending);
}

static hld_status check_output(const job *j, job_product product, hld_error *err)
{
    const char *path = j->options->output;
    if (has_ending(path, ".gz") || has_ending(path, ".zst"))
        return fail(err, HLD_ERR_ARGUMENT, "--output is not compressed; pipe into gzip or zstd");
    struct stat output;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return HLD_OK;
    if (is_model_file(path))
        return product == WRITES_MODEL
                   ? HLD_OK
                   : fail(err, HLD_ERR_ARGUMENT,
                          "--output would replace the model %s; name another file", path);
    const char *tagger = j->options->tagger, *vectors = j->options->vectors;
    if (is_among_inputs(&output, j->caller->inputs, j->caller->n_inputs) ||
        is_among_inputs(&output, &tagger, tagger != NULL) ||
        is_among_inputs(&output, &vectors, vectors != NULL))
        return fail(err, HLD_ERR_ARGUMENT,
                    "--output would replace %s, which is one of the inputs; name another file",
                    path);
    return HLD_OK;
}

static hld_status start(job *j, job_product product, hld_error *err)
{
    const hld_options *options = j->options;
    if (options->encoding) {
        transcoder *trial;
        TRY(transcoder_open(&trial, options->encoding, err));
        transcoder_close(trial);
    }
    if (!options->output || strcmp(options->output, "-") == 0)
        return HLD_OK;
    TRY(check_output(j, product, err));
    return output_file_open(&j->output, options->output, err);
}

hld_status job_run(job_function work, job_product product, const hld_model *model, hld_job *caller,
                   hld_error *err)
{
    hld_error unwanted;
    err = err ? err : &unwanted;
    const hld_options *options = options_or_defaults(caller->options);
    job j = {.caller = caller,
             .options = options,
             .n_workers = options->threads > 0 ? (size_t)options->threads : available_cores()};
    pthread_mutex_init(&j.sink_lock, NULL);
    caller->unreadable = 0;

    hld_status status = start(&j, product, err);
    if (status == HLD_OK)
        status = work(&j, model, err);
    if (status == HLD_OK && j.output)
        status = output_file_commit(j.output, err);
    output_file_close(j.output);
    pthread_mutex_destroy(&j.sink_lock);
    return status;
}

hld_status job_format(output_format *out, const job *j, output_format limit, hld_error *err)
{
    static const char *const names[N_FORMATS] = {"table", "jsonl", "csv"};
    const char *name = j->options->format, *path = j->options->output;
    if (!name && (has_ending(path, ".jsonl") || has_ending(path, ".json")))
        name = "jsonl";
    if (!name)
        name = has_ending(path, ".csv") ? "csv" : "table";
    for (*out = 0; *out < MIN(limit, N_FORMATS); ++*out)
        if (strcmp(name, names[*out]) == 0)
            return HLD_OK;
    return fail(err, HLD_ERR_ARGUMENT, "--format takes %s here, not \"%s\"",
                limit > FORMAT_CSV ? "table, jsonl or csv" : "table or jsonl", name);
}

static hld_status stop_if(int asked, hld_error *err)
{
    return asked ? fail(err, HLD_ERR_STOPPED, "stopped by the caller") : HLD_OK;
}

hld_status job_write(job *j, slice bytes, hld_error *err)
{
    const hld_sink *sink = &j->caller->sink;
    if (j->output)
        return output_file_write(j->output, bytes, err);
    if (!sink->write || bytes.n == 0)
        return HLD_OK;
    pthread_mutex_lock(&j->sink_lock);
    int asked = sink->write(sink->context, bytes.at, bytes.n);
    pthread_mutex_unlock(&j->sink_lock);
    return stop_if(asked, err);
}

hld_status job_write_and_free(job *j, buffer *bytes, hld_error *err)
{
    hld_status status = bytes->failed ? fail_memory(err) : job_write(j, buffer_slice(bytes), err);
    buffer_free(bytes);
    return status;
}

hld_status job_write_model(job *j, const model_writer *writer, hld_error *err)
{
    buffer image = {0};
    image.failed = model_writer_image(&image, writer, err) != HLD_OK;
    return job_write_and_free(j, &image, err);
}

hld_status job_progress(job *j, hld_progress progress, hld_error *err)
{
    const hld_sink *sink = &j->caller->sink;
    if (!sink->progress)
        return HLD_OK;
    pthread_mutex_lock(&j->sink_lock);
    int asked = sink->progress(sink->context, &progress);
    pthread_mutex_unlock(&j->sink_lock);
    return stop_if(asked, err);
}

void job_tell(job *j, void (*listener)(void *, const char *), const char *format, ...)
{
    if (!listener)
        return;
    char message[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    buffer escaped = {0};
    add_terminal_text(&escaped, slice_of(message));
    pthread_mutex_lock(&j->sink_lock);
    listener(j->caller->sink.context, buffer_string(&escaped));
    pthread_mutex_unlock(&j->sink_lock);
    buffer_free(&escaped);
}

size_t hld_escape(char *out, size_t size, const char *text)
{
    buffer escaped = {0};
    add_terminal_text(&escaped, slice_of(text));
    size_t length = (size_t)snprintf(out, size, "%s", buffer_string(&escaped));
    buffer_free(&escaped);
    return length;
}
