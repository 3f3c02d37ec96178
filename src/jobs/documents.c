#include "jobs/documents.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/workers.h"
#include "formats/walk.h"
#include "text/normalise.h"

#define MAX_FAULT_NOTES 20

/* So that many threads do not mean as many huge documents in memory. */
#define MAX_BYTES_IN_FLIGHT ((size_t)128 << 20)

typedef struct {
    record_batch batch;
    buffer out;
    buffer notes; /* Each with a terminator. */
    uint64_t n_unreadable, n_without_id;
} slot;

typedef struct {
    job *job;
    const document_handler *handler;
    record_reader *reader;
    slot *slots;
    document *docs; /* One for each worker, which thus frees only what it allocated. */
    hld_progress progress;
    size_t n_notes;
    bool told_of_ids;
} run;

static hld_status read_batch(void *context, size_t index, bool *ended, hld_error *err)
{
    run *r = context;
    TRY(read_records(&r->slots[index].batch, r->reader, r->handler->slow, err));
    *ended = r->slots[index].batch.records.n == 0;
    return HLD_OK;
}

static size_t weigh_batch(void *context, size_t index)
{
    return ((run *)context)->slots[index].batch.bytes.n;
}

static void report_fault(const document_handler *handler, slot *s, const document *doc,
                         hld_error *fault)
{
    s->n_unreadable++;
    if (doc->line > 0)
        set_error(fault, fault->code, "%s %" PRIu64 ": %s", doc->unit, doc->line, fault->message);
    if (handler->process_fault) {
        handler->process_fault(handler->context, &s->out, doc, fault->message);
    } else {
        buffer_printf(&s->notes, "%s: %s", doc->path, fault->message);
        buffer_putc(&s->notes, '\0');
    }
}

static hld_status work_on_batch(void *context, size_t index, size_t worker, hld_error *err)
{
    const document_handler *handler = ((run *)context)->handler;
    slot *s = &((run *)context)->slots[index];
    document *doc = &((run *)context)->docs[worker];
    s->out.n = s->notes.n = s->n_unreadable = s->n_without_id = 0;
    for (size_t i = 0; i < s->batch.records.n; i++) {
        size_t before = s->out.n;
        hld_status status = document_load(doc, &s->batch, &s->batch.records.at[i], err);
        s->n_without_id += doc->lacks_id;
        if (status == HLD_OK)
            status = handler->process(handler->context, &s->out, worker, doc, err);
        if (status == HLD_ERR_INPUT) {
            s->out.n = before;
            report_fault(handler, s, doc, err);
        } else if (status != HLD_OK) {
            return status;
        }
    }
    if (s->batch.bytes.n + doc->extracted.n > MAX_IDLE_BYTES)
        document_free(doc);
    return s->out.failed || s->notes.failed ? fail_memory(err) : HLD_OK;
}

static void reset_slot(slot *s)
{
    record_batch_free(&s->batch);
    buffer_free(&s->out);
    buffer_free(&s->notes);
    *s = (slot){};
}

static hld_status write_batch(void *context, size_t index, hld_error *err)
{
    run *r = context;
    slot *s = &r->slots[index];
    r->job->caller->unreadable += s->n_unreadable;
    /* At once, so that a long run with a mistyped name can be stopped. */
    const char *id_field = r->job->options->id_field;
    if (s->n_without_id > 0 && !r->told_of_ids &&
        strcmp(id_field, options_or_defaults(nullptr)->id_field) != 0) {
        r->told_of_ids = true;
        job_note(r->job, "Some rows have no field \"%s\" (--id-field), and are named FILE:ROW.",
                 id_field);
    }
    for (slice rest = buffer_slice(&s->notes); rest.n > 0 && r->n_notes < MAX_FAULT_NOTES;) {
        job_fault(r->job, "%s", slice_take(&rest, '\0').at);
        r->n_notes++;
    }
    if (r->handler->collect)
        TRY(r->handler->collect(r->handler->context, buffer_slice(&s->out), err));
    else
        TRY(job_write(r->job, buffer_slice(&s->out), err));
    r->progress.done = s->batch.input_bytes;
    r->progress.documents += s->batch.records.n;
    if (s->batch.bytes.capacity + s->out.capacity > MAX_IDLE_BYTES)
        reset_slot(s);
    return job_progress(r->job, r->progress, err);
}

/* 0 where it is not known. */
static uint64_t total_size(const hld_job *caller)
{
    uint64_t total = total_input_size(caller->inputs, caller->n_inputs);
    if (total == 0 && caller->n_inputs > 0)
        return 0;
    for (size_t i = 0; i < caller->n_files; i++)
        total += caller->files[i].len;
    return total;
}

hld_status for_each_document(job *j, const document_handler *handler, hld_error *err)
{
    const hld_job *caller = j->caller;
    size_t n_slots = pipeline_slots(j->n_workers);
    run r = {.job = j,
             .handler = handler,
             .reader = record_reader_new(caller, handler->digests),
             .slots = calloc(n_slots, sizeof *r.slots),
             .docs = calloc(j->n_workers, sizeof *r.docs),
             .progress.stage = handler->stage};
    if (caller->sink.progress)
        r.progress.total = total_size(caller);

    hld_status status = r.reader && r.slots && r.docs ? HLD_OK : fail_memory(err);
    if (status == HLD_OK) {
        for (size_t i = 0; i < j->n_workers; i++)
            r.docs[i] =
                (document){.text_field = j->options->text_field, .id_field = j->options->id_field};
        const pipeline steps = {read_batch, work_on_batch, write_batch,
                                &r,         weigh_batch,   MAX_BYTES_IN_FLIGHT};
        status = pipeline_run(&steps, j->n_workers, err);
        for (size_t i = 0; i < j->n_workers; i++)
            document_free(&r.docs[i]);
        for (size_t i = 0; i < n_slots; i++)
            reset_slot(&r.slots[i]);
    }
    if (r.n_notes > 0 && caller->unreadable > r.n_notes)
        job_fault(j, "%" PRIu64 " more could not be read", caller->unreadable - r.n_notes);
    free(r.slots);
    free(r.docs);
    record_reader_free(r.reader);
    return status;
}

hld_status read_ignored_text(buffer *out, const hld_options *options, hld_error *err)
{
    const hld_job source = {.inputs = &options->ignore, .n_inputs = 1, .options = options};
    record_reader *reader = record_reader_new(&source, false);
    record_batch batch = {};
    document doc = {.text_field = options->text_field, .id_field = options->id_field};
    hld_error cause;
    hld_status status = reader ? read_records(&batch, reader, false, &cause) : fail_memory(&cause);
    while (status == HLD_OK && batch.records.n > 0) {
        for (size_t i = 0; status == HLD_OK && i < batch.records.n; i++) {
            status = document_load(&doc, &batch, &batch.records.at[i], &cause);
            if (status == HLD_OK && (status = check_utf8(doc.text, &cause)) == HLD_OK)
                buffer_add(out, doc.text.at, doc.text.n);
            buffer_puts(out, "\n\n");
        }
        if (status == HLD_OK)
            status = read_records(&batch, reader, false, &cause);
    }
    document_free(&doc);
    record_batch_free(&batch);
    record_reader_free(reader);
    if (status != HLD_OK)
        return fail(err, status == HLD_ERR_INPUT ? HLD_ERR_ARGUMENT : status, "--ignore %s: %s",
                    options->ignore, cause.message);
    return out->failed ? fail_memory(err) : HLD_OK;
}
