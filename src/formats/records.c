#include "formats/records.h"

#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "formats/json_split.h"
#include "formats/sniff.h"
#include "formats/stream.h"
#include "formats/walk.h"

/* Enough to spread the cost of handing a batch over, and few enough to stay in the caches. */
#define BATCH_BYTES ((size_t)64 << 10)
#define BATCH_RECORDS 1024

/* Where the reader is in one file. */
typedef struct {
    input_stream *stream; /* NULL between files. */
    const char *path;
    file_layout layout;
    bool ended;
    hld_error fault; /* What ended the stream early, to be reported after the rows before it. */

    size_t start;   /* Of the next record, in the pending bytes. */
    size_t scanned; /* The record does not end before here. */
    uint64_t line, n_rows;
    json_splitter splitter;
    bool in_array;
    bool oversized; /* The record's first bytes were dropped, and its fault is reported. */
} file_state;

struct record_reader {
    input_walk walk;
    const hld_job *job;
    size_t n_files_read;
    bool digests;
    uint64_t finished_bytes;
    file_state file;
    buffer pending;
    size_t path_in_batch; /* SIZE_MAX until the batch holds this file's path. */
};

void record_batch_free(record_batch *batch)
{
    buffer_free(&batch->bytes);
    free(batch->records.at);
}

record_reader *record_reader_new(const hld_job *job, bool digests)
{
    record_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->walk = (input_walk){.inputs = job->inputs, .n_inputs = job->n_inputs};
        reader->job = job;
        reader->digests = digests;
    }
    return reader;
}

void record_reader_free(record_reader *reader)
{
    if (!reader)
        return;
    stream_close(reader->file.stream);
    walk_close(&reader->walk);
    buffer_free(&reader->pending);
    free(reader);
}

static void add_record(record_batch *batch, record_reader *r, record_kind kind, slice bytes)
{
    file_state *f = &r->file;
    if (r->path_in_batch == SIZE_MAX) {
        r->path_in_batch = batch->bytes.n;
        buffer_add(&batch->bytes, f->path, strlen(f->path) + 1);
    }
    record added = {.kind = kind, .path = r->path_in_batch, .start = batch->bytes.n, .n = bytes.n};
    if (f->layout != LAYOUT_TEXT && f->layout != LAYOUT_UNDECIDED) {
        added.line = f->line;
        added.row = f->layout == LAYOUT_JSON_LINES ? f->line : ++f->n_rows;
    }
    buffer_add(&batch->bytes, bytes.at, bytes.n);
    buffer_putc(&batch->bytes, '\0');
    if (r->digests && kind == RECORD_TEXT) {
        char hex[SHA256_HEX_SIZE];
        stream_digest(hex, f->stream);
        added.digest = batch->bytes.n;
        buffer_add(&batch->bytes, hex, sizeof hex);
    }
    if (!array_push(&batch->records, added))
        batch->bytes.failed = true;
}

static void add_fault(record_batch *batch, record_reader *r, const char *message)
{
    add_record(batch, r, RECORD_FAULT, slice_of(message));
}

static void close_file(record_batch *batch, record_reader *r)
{
    if (r->file.fault.code != HLD_OK)
        add_fault(batch, r, r->file.fault.message);
    if (r->file.stream)
        r->finished_bytes += stream_position(r->file.stream);
    stream_close(r->file.stream);
    r->file.stream = NULL;
}

/* False after the last input. */
static bool open_next_file(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    *f = (file_state){.line = 1};
    r->pending.n = 0;
    r->path_in_batch = SIZE_MAX;
    f->path = walk_next(&r->walk, &f->fault);
    stream_source source = {.path = f->path,
                            .encoding = options_or_defaults(r->job->options)->encoding,
                            .digest = r->digests};
    if (!f->path && r->n_files_read < r->job->n_files) {
        const hld_file *file = &r->job->files[r->n_files_read++];
        f->path = file->name;
        source.bytes = (slice){file->bytes, file->len};
    }
    if (f->path && (f->fault.code || stream_open(&f->stream, &source, &f->fault)))
        close_file(batch, r);
    return f->path != NULL;
}

/* Moves the start of the next record to `end`, counting the lines passed. */
static void advance(record_reader *r, size_t end)
{
    file_state *f = &r->file;
    const char *at = r->pending.at + f->start, *stop = r->pending.at + end;
    for (; (at = memchr(at, '\n', (size_t)(stop - at))) != NULL; at++)
        f->line++;
    f->start = f->scanned = end;
}

static void add_row(record_batch *batch, record_reader *r, size_t end)
{
    file_state *f = &r->file;
    slice row = slice_trim((slice){r->pending.at + f->start, end - f->start});
    if (row.n > 0 && !f->oversized)
        add_record(batch, r, RECORD_JSON, row);
    f->oversized = false;
    f->splitter = (json_splitter){0};
    advance(r, end);
}

/* Passes over white space, commas and the brackets of the array. */
static void skip_separators(record_reader *r)
{
    file_state *f = &r->file;
    size_t end = f->start;
    for (; end < r->pending.n; end++) {
        char c = r->pending.at[end];
        if (f->layout == LAYOUT_JSON_ARRAY && c == (f->in_array ? ']' : '['))
            f->in_array = !f->in_array;
        else if (c != ',' && c != ' ' && c != '\t' && c != '\r' && c != '\n')
            break;
    }
    advance(r, end);
}

/* Takes the next row from the pending bytes, if they hold all of it. */
static bool take_row(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    if (f->layout == LAYOUT_JSON_LINES) {
        const char *newline = memchr(r->pending.at + f->scanned, '\n', r->pending.n - f->scanned);
        f->scanned = newline ? (size_t)(newline + 1 - r->pending.at) : r->pending.n;
        if (!newline)
            return false;
    } else {
        if (!f->splitter.last)
            skip_separators(r);
        if (!json_value_ends(&f->splitter, buffer_slice(&r->pending), &f->scanned))
            return false;
    }
    add_row(batch, r, f->scanned);
    return true;
}

static void finish_file(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    if (f->fault.code == HLD_OK) {
        if (f->layout == LAYOUT_TEXT)
            add_record(batch, r, RECORD_TEXT, buffer_slice(&r->pending));
        else if (f->in_array)
            add_fault(batch, r, "the JSON array is cut short here");
        else
            add_row(batch, r, r->pending.n);
    }
    close_file(batch, r);
}

static void read_more(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    if (r->pending.n - f->start > HLD_MAX_TEXT_BYTES) {
        hld_error limit;
        set_error(&limit, HLD_ERR_INPUT, "over the limit of %zu MiB for one text; split it",
                  HLD_MAX_TEXT_BYTES >> 20);
        if (f->layout == LAYOUT_TEXT) {
            f->fault = limit;
            f->ended = true;
            return;
        }
        add_fault(batch, r, limit.message);
        f->oversized = true;
    }
    if (f->oversized)
        advance(r, r->pending.n);
    if (f->start > 0) {
        r->pending.n -= f->start;
        memmove(r->pending.at, r->pending.at + f->start, r->pending.n);
        f->scanned -= f->start;
        f->start = 0;
    }
    if (stream_read(&r->pending, f->stream, &f->ended, &f->fault) != HLD_OK)
        f->ended = true;
    if (f->layout == LAYOUT_UNDECIDED &&
        sniff(&f->layout, f->path, buffer_slice(&r->pending), f->ended, &f->fault) != HLD_OK) {
        f->layout = LAYOUT_UNDECIDED;
        f->ended = true;
    }
}

hld_status read_records(record_batch *batch, record_reader *r, hld_error *err)
{
    file_state *f = &r->file;
    batch->bytes.n = batch->records.n = 0;
    r->path_in_batch = SIZE_MAX;
    while (batch->records.n < BATCH_RECORDS) {
        if (batch->bytes.failed || !buffer_room(&r->pending, 0))
            return fail_memory(err);
        bool has_rows = f->layout != LAYOUT_TEXT && f->layout != LAYOUT_UNDECIDED;
        if (!f->stream) {
            if (batch->bytes.n >= BATCH_BYTES || !open_next_file(batch, r))
                break;
        } else if (has_rows && take_row(batch, r)) {
            continue;
        } else if (f->ended) {
            finish_file(batch, r);
        } else if (has_rows && batch->records.n > 0) {
            break;
        } else {
            read_more(batch, r);
        }
    }
    batch->input_bytes = r->finished_bytes + (f->stream ? stream_position(f->stream) : 0);
    return batch->bytes.failed ? fail_memory(err) : HLD_OK;
}
