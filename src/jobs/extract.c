/* hld extract: the text of each document, as detect scores it. */
#include <string.h>

#include "base/error.h"
#include "jobs/documents.h"
#include "report/escape.h"
#include "text/ignored.h"
#include "text/printable.h"

/* One worker's memory. */
typedef struct {
    clean_text clean;
    token_list list;
    ignored_text ignored;
    buffer kept;
} extractor;

typedef struct {
    const job *job;
    output_format format;
    extractor *workers;
} extraction;

static hld_status cut_ignored(slice *text, extractor *e, const char *ignored, hld_error *err)
{
    if (!e->list.ignored) {
        e->list.ignored = &e->ignored;
        TRY(ignored_text_set(&e->ignored, slice_of(ignored), err));
    }
    TRY(normalise(&e->clean, *text, err));
    TRY(tokenise(&e->list, &e->clean, &plain_kernels, err));
    size_t resume = e->kept.n = 0;
    for (size_t i = 0; i < e->list.omissions.n; i++) {
        hld_omission found = e->list.omissions.at[i];
        if (found.kind != HLD_IGNORED)
            continue;
        hld_token cut = source_range(&e->clean, found.start, found.end);
        buffer_add(&e->kept, text->at + resume, MAX(cut.start, resume) - resume);
        resume = cut.end;
    }
    buffer_add(&e->kept, text->at + resume, text->n - resume);
    *text = buffer_slice(&e->kept);
    return e->kept.failed ? fail_memory(err) : HLD_OK;
}

/* With its line breaks and tabs, and any other control code spelled out. */
static void add_lines(buffer *out, slice text)
{
    for (size_t start = 0, end = 0; start < text.n; start = ++end) {
        while ((end = skip_printable(text, end, "")) < text.n && !is_ascii_space(text.at[end]))
            end++;
        add_terminal_text(out, (slice){text.at + start, end - start});
        buffer_add(out, text.at + end, end < text.n);
    }
    if (text.n > 0 && text.at[text.n - 1] != '\n')
        buffer_putc(out, '\n');
}

static bool is_sole_document(const hld_job *caller, const document *doc)
{
    return caller->n_inputs + caller->n_files == 1 && doc->line == 0 &&
           strcmp(doc->path, caller->n_inputs ? caller->inputs[0] : caller->files[0].name) == 0;
}

static hld_status extract_document(void *context, buffer *out, size_t worker, const document *doc,
                                   hld_error *err)
{
    const extraction *x = context;
    const char *ignored = x->job->options->ignore_text;
    slice text = doc->text;
    TRY(ignored ? cut_ignored(&text, &x->workers[worker], ignored, err) : check_utf8(text, err));
    if (x->format == FORMAT_JSONL) {
        buffer_puts(out, "{\"id\":");
        if (doc->id_is_number)
            buffer_add(out, doc->id.at, doc->id.n);
        else
            add_json_string(out, doc->id);
        buffer_puts(out, ",\"text\":");
        add_json_string(out, text);
        buffer_puts(out, "}\n");
    } else if (is_sole_document(x->job->caller, doc)) {
        add_lines(out, text);
    } else {
        buffer_puts(out, "==> ");
        add_terminal_text(out, doc->id);
        buffer_puts(out, " <==\n");
        add_lines(out, text);
        buffer_putc(out, '\n');
    }
    return HLD_OK;
}

static hld_status extract(job *j, const hld_model *, hld_error *err)
{
    extraction x = {.job = j};
    TRY(job_format(&x.format, j, FORMAT_CSV, err));
    TRY(unicode_prepare(err));
    if (!(x.workers = calloc(j->n_workers, sizeof *x.workers)))
        return fail_memory(err);
    const document_handler handler = {
        .stage = "extracting", .context = &x, .process = extract_document};
    hld_status status = for_each_document(j, &handler, err);
    for (size_t i = 0; i < j->n_workers; i++) {
        clean_text_free(&x.workers[i].clean);
        token_list_free(&x.workers[i].list);
        ignored_text_free(&x.workers[i].ignored);
        buffer_free(&x.workers[i].kept);
    }
    free(x.workers);
    return status;
}

hld_status hld_extract(hld_job *caller, hld_error *err)
{
    return job_run(extract, WRITES_RESULTS, nullptr, caller, err);
}
