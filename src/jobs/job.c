#include "jobs/job.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/workers.h"
#include "detect/model.h"
#include "formats/walk.h"
#include "jobs/documents.h"
#include "report/escape.h"
#include "text/unicode.h"
#include "text/words.h"

/* The format that a file's name implies, under any compression. */
static const char *format_of_file(const char *path)
{
    static const char *const endings[][2] = {{".jsonl", "jsonl"}, {".ndjson", "jsonl"},
                                             {".json", "jsonl"},  {".csv", "csv"},
                                             {".html", "html"},   {".htm", "html"}};
    slice name = slice_of(path ? path : "");
    compression_from_name(&name);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (take_ending(&name, endings[i][0]))
            return endings[i][1];
    return "table";
}

/* An ending that promises what hld does not write, or that shows an essay named by mistake. */
static bool names_other_format(const char *path)
{
    slice name = slice_of(path);
    compression_from_name(&name);
    size_t start = name.n;
    while (start > 0 && name.at[start - 1] != '.')
        start--;
    return start > 0 && is_listed((slice){name.at + start, name.n - start},
                                  "doc|docx|odt|pdf|rtf|xls|xlsx|ods|tsv|parquet|zip");
}

static hld_status open_destination(destination *d, const job *j, const char *option,
                                   const char *path, job_product product, hld_error *err)
{
    const char *const read_too[] = {j->options->tagger, j->options->vectors, j->options->ignore};
    struct stat old;
    bool exists = stat(path, &old) == 0 && S_ISREG(old.st_mode);
    bool is_model = exists && is_model_file(path);
    bool is_input = exists && is_among_inputs(&old, j->caller->inputs, j->caller->n_inputs);
    for (size_t i = 0; exists && i < COUNT_OF(read_too); i++)
        is_input |= is_among_inputs(&old, &read_too[i], read_too[i] != nullptr);
    d->replaces = exists && old.st_size > 0;
    if (is_model && product != WRITES_MODEL)
        return fail(err, HLD_ERR_ARGUMENT, "--%s would replace the model %s; name another file",
                    option, path);
    if (!is_model && (is_input || (d->replaces && product == WRITES_MODEL)))
        return fail(err, HLD_ERR_ARGUMENT, "--%s would replace %s, which is %s; name another file",
                    option, path, is_input ? "one of the inputs" : "not a model");
    return destination_open(d, path, j->n_workers, err);
}

static hld_status open_destinations(job *j, job_product product, hld_error *err)
{
    const char *output = j->options->output, *report = j->options->report;
    slice name = slice_of(output ? output : "");
    if (product == WRITES_MODEL && compression_from_name(&name) != COMPRESSION_NONE)
        return fail(err, HLD_ERR_ARGUMENT, "a model is used as it lies, and is not compressed");
    if (output && product != WRITES_MODEL && !j->options->format && names_other_format(output))
        return fail(err, HLD_ERR_ARGUMENT,
                    "hld does not write the format of \"%s\"; see --format for those that it does",
                    output);
    if (output && strcmp(output, "-") != 0)
        TRY(open_destination(&j->output, j, "output", output, product, err));
    if (!report || product != WRITES_RESULTS_AND_REPORT)
        return HLD_OK;
    /* Whoever takes --report for a switch must not lose the essay that they name next. */
    if (strcmp(format_of_file(report), "html") != 0)
        return fail(err, HLD_ERR_ARGUMENT,
                    "--report takes the page to write, such as report.html, not \"%s\"", report);
    if (output && strcmp(output, report) == 0)
        return fail(err, HLD_ERR_ARGUMENT, "--output and --report name the same file");
    return open_destination(&j->report, j, "report", report, product, err);
}

hld_status job_keep_earlier_file(const job *j, const char *cause, hld_error *err)
{
    if (!j->output.replaces && !j->report.replaces)
        return HLD_OK;
    return fail(err, HLD_ERR_INPUT, "%s stays as it was: %s",
                j->output.replaces ? j->options->output : j->options->report, cause);
}

static hld_status check_for_mistyped_inputs(const job *j, hld_error *err)
{
    for (size_t i = 0; i < j->caller->n_inputs; i++) {
        const char *input = j->caller->inputs[i];
        struct stat info;
        if (strcmp(input, "-") != 0 && stat(input, &info) != 0) {
            hld_error cause;
            set_system_error(&cause, input, errno);
            return job_keep_earlier_file(j, cause.message, err);
        }
    }
    return HLD_OK;
}

static hld_status check_encoding(const char *encoding, hld_error *err)
{
    transcoder *trial;
    TRY(transcoder_open(&trial, encoding, err));
    transcoder_close(trial);
    return HLD_OK;
}

static hld_status gather_ignored(hld_options *options, buffer *ignored, hld_error *err)
{
    if (options->ignore_text)
        buffer_printf(ignored, "%s\n\n", options->ignore_text);
    TRY(read_ignored_text(ignored, options, err));
    options->ignore_text = buffer_string(ignored);
    return HLD_OK;
}

hld_status job_run(job_function work, job_product product, const hld_model *model, hld_job *caller,
                   hld_error *err)
{
    hld_error unwanted;
    err = err ? err : &unwanted;
    hld_options options = *options_or_defaults(caller->options);
    if (model && options.cascade && !model->cascading)
        return fail(err, HLD_ERR_ARGUMENT, "\"cascade\" must be given when the model is opened");
    buffer ignored = {};
    job j = {.caller = caller,
             .options = &options,
             .n_workers = options.threads > 0 ? (size_t)options.threads : available_cores()};
    pthread_mutex_init(&j.sink_lock, nullptr);
    caller->unreadable = 0;

    hld_status status = options.encoding ? check_encoding(options.encoding, err) : HLD_OK;
    if (status == HLD_OK && options.ignore)
        status = gather_ignored(&options, &ignored, err);
    if (status == HLD_OK)
        status = open_destinations(&j, product, err);
    if (status == HLD_OK)
        status = check_for_mistyped_inputs(&j, err);
    if (status == HLD_OK)
        status = work(&j, model, err);
    if (status == HLD_OK && caller->unreadable > 0 && j.output.file && !j.output.has_contents)
        status = job_keep_earlier_file(&j, "there are no results, and not all could be read", err);
    if (status == HLD_OK)
        status = destination_commit(&j.output, err);
    if (status == HLD_OK)
        status = destination_commit(&j.report, err);
    /* The output may have been given the same name. */
    if (status == HLD_OK && j.checkpoint.n > 0 && !is_model_file(buffer_string(&j.checkpoint)))
        unlink(buffer_string(&j.checkpoint));
    buffer_free(&j.checkpoint);
    destination_close(&j.output);
    destination_close(&j.report);
    buffer_free(&ignored);
    pthread_mutex_destroy(&j.sink_lock);
    return status;
}

hld_status job_format(output_format *out, const job *j, output_format limit, hld_error *err)
{
    const char *name = j->options->format;
    return format_named(out, name ? name : format_of_file(j->options->output), limit, err);
}

static hld_status stop_if(int asked, hld_error *err)
{
    return asked ? fail(err, HLD_ERR_STOPPED, "stopped by the caller") : HLD_OK;
}

hld_status job_write(job *j, slice bytes, hld_error *err)
{
    const hld_sink *sink = &j->caller->sink;
    if (j->output.file)
        return destination_write(&j->output, bytes, err);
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
    buffer image = {};
    image.failed = model_writer_image(&image, writer, err) != HLD_OK;
    return job_write_and_free(j, &image, err);
}

const char *job_checkpoint(job *j)
{
    const char *output = j->options->output;
    struct stat info;
    j->checkpoint.n = 0;
    if (j->options->checkpoint)
        buffer_puts(&j->checkpoint, j->options->checkpoint);
    else if (j->output.file && strncmp(output, "/dev/", 5) != 0 &&
             (stat(output, &info) != 0 || S_ISREG(info.st_mode)))
        buffer_printf(&j->checkpoint, "%s.checkpoint", output);
    return j->checkpoint.n > 0 ? buffer_string(&j->checkpoint) : nullptr;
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
    buffer escaped = {};
    add_terminal_text(&escaped, slice_of(message));
    pthread_mutex_lock(&j->sink_lock);
    listener(j->caller->sink.context, buffer_string(&escaped));
    pthread_mutex_unlock(&j->sink_lock);
    buffer_free(&escaped);
}

size_t hld_escape(char *out, size_t size, const char *text)
{
    buffer escaped = {};
    add_terminal_text(&escaped, slice_of(text));
    size_t length = (size_t)snprintf(out, size, "%s", buffer_string(&escaped));
    buffer_free(&escaped);
    return length;
}
