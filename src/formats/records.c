#include "formats/records.h"

#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "formats/inputs.h"
#include "formats/json_split.h"
#include "formats/sniff.h"
#include "formats/table_rows.h"

/* Enough to spread the cost of handing a batch over, and few enough to stay in the caches. */
#define BATCH_BYTES ((size_t)64 << 10)
#define BATCH_RECORDS 1024

/* Where the reader is in one file. */
typedef struct {
    /* Its stream is null between files. Its fault is what ended the stream early, and is reported
     * after the rows before it. */
    input_file input;
    file_layout layout;
    bool ended;

    size_t start;   /* Of the next record, in the pending bytes. */
    size_t scanned; /* The record does not end before here. */
    uint64_t line, n_records;
    json_splitter splitter;
    bool in_array;
    bool oversized; /* The record's first bytes were dropped, and its fault is reported. */
} file_state;

struct record_reader {
    input_list *inputs;
    const char *text_field;
    bool digests;
    file_state file;
    table_reader table;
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
    if (!reader || !(reader->inputs = input_list_new(job, digests))) {
        free(reader);
        return nullptr;
    }
    reader->text_field = options_or_defaults(job->options)->text_field;
    reader->digests = digests;
    return reader;
}

void record_reader_free(record_reader *reader)
{
    if (!reader)
        return;
    input_list_free(reader->inputs);
    table_reader_free(&reader->table);
    buffer_free(&reader->pending);
    free(reader);
}

static bool has_rows(const file_state *f)
{
    return f->layout >= LAYOUT_TABLE;
}

static void add_record(record_batch *batch, record_reader *r, record_kind kind, slice bytes)
{
    file_state *f = &r->file;
    const table_layout *table = &r->table.layout;
    if (r->path_in_batch == SIZE_MAX) {
        r->path_in_batch = batch->bytes.n;
        buffer_add(&batch->bytes, f->input.path, strlen(f->input.path) + 1);
        buffer_add(&batch->bytes, table->names.at, table->names.n);
    }
    record added = {.kind = kind,
                    .reader = f->input.reader,
                    .path = r->path_in_batch,
                    .start = batch->bytes.n,
                    .n = bytes.n,
                    .in_table = f->layout == LAYOUT_TABLE,
                    .n_columns = table->n_columns,
                    .text_column = table->text_column};
    f->n_records++;
    if (has_rows(f)) {
        added.line = f->line;
        added.row = f->layout == LAYOUT_JSON_LINES || added.in_table ? f->line : f->n_records;
    }
    buffer_add(&batch->bytes, bytes.at, bytes.n);
    buffer_putc(&batch->bytes, '\0');
    if (r->digests && kind == RECORD_FILE) {
        char hex[SHA256_HEX_SIZE];
        stream_digest(hex, f->input.stream);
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
    file_state *f = &r->file;
    if (f->layout == LAYOUT_TABLE)
        f->line = f->n_records > 0 ? f->line + 1 : 0;
    if (f->input.fault.code != HLD_OK)
        add_fault(batch, r, f->input.fault.message);
    table_reader_free(&r->table);
    f->input.stream = nullptr;
}

/* False after the last input. */
static bool open_next_file(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    *f = (file_state){.line = 1};
    r->pending.n = 0;
    r->path_in_batch = SIZE_MAX;
    if (!input_list_next(&f->input, r->inputs))
        return false;
    if (!f->input.stream) {
        close_file(batch, r);
    } else if (f->input.reader) {
        f->layout = LAYOUT_TEXT;
    } else if (f->input.is_sheet) {
        f->layout = LAYOUT_TABLE;
        r->table.layout.is_sheet = true;
    }
    return true;
}

/* Moves the start of the next record to `end`, counting the lines passed. */
static void advance(record_reader *r, size_t end)
{
    file_state *f = &r->file;
    const char *at = r->pending.at + f->start, *stop = r->pending.at + end;
    for (; (at = memchr(at, '\n', (size_t)(stop - at))) != nullptr; at++)
        f->line++;
    f->start = f->scanned = end;
}

static void add_row(record_batch *batch, record_reader *r, size_t end)
{
    file_state *f = &r->file;
    slice row = without_comments((slice){r->pending.at + f->start, end - f->start});
    if (row.n > 0 && !f->oversized)
        add_record(batch, r, RECORD_JSON, row);
    f->oversized = false;
    f->splitter = (json_splitter){};
    advance(r, end);
}

/* Passes over white space, byte-order marks, commas and the brackets of the array. */
static void skip_separators(record_reader *r)
{
    file_state *f = &r->file;
    size_t end = f->start;
    for (; end < r->pending.n; end++) {
        char c = r->pending.at[end];
        if (f->layout == LAYOUT_JSON_ARRAY && c == (f->in_array ? ']' : '['))
            f->in_array = !f->in_array;
        else if (!c || !strchr(", \t\r\n\xEF\xBB\xBF", c))
            break;
    }
    advance(r, end);
}

static bool take_table_row(record_batch *batch, record_reader *r)
{
    table_row row;
    if (!table_next_row(&row, &r->table))
        return false;
    r->file.line = row.number;
    if (row.fault)
        add_fault(batch, r, row.fault);
    else
        add_record(batch, r, RECORD_CELLS, row.cells);
    return true;
}

/* Takes the next row from the pending bytes, if they hold all of it. */
static bool take_row(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    if (f->layout == LAYOUT_TABLE)
        return take_table_row(batch, r);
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
    if (f->input.fault.code == HLD_OK) {
        if (!has_rows(f))
            add_record(batch, r, RECORD_FILE, buffer_slice(&r->pending));
        else if (f->in_array)
            add_fault(batch, r, "the JSON array is cut short here");
        else
            add_row(batch, r, r->pending.n);
        if (f->n_records == 0 && f->layout != LAYOUT_JSON_ARRAY)
            set_error(&f->input.fault, HLD_ERR_INPUT, "holds no rows of data; ask for a new copy");
    }
    close_file(batch, r);
}

static void check_size(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    size_t most = f->input.reader ? MAX_FILE_BYTES : HLD_MAX_TEXT_BYTES;
    if (r->pending.n - f->start <= most)
        return;
    hld_error limit;
    set_error(&limit, HLD_ERR_INPUT, "over the limit of %zu MiB for one %s; split it", most >> 20,
              f->input.reader ? "document" : "text");
    if (has_rows(f)) {
        add_fault(batch, r, limit.message);
        f->oversized = true;
    } else {
        f->input.fault = limit;
    }
}

static void choose_layout(record_reader *r)
{
    file_state *f = &r->file;
    slice start = buffer_slice(&r->pending);
    hld_error refusal;
    if (sniff_layout(&f->layout, f->input.path, start, f->ended, r->text_field, &refusal) &&
        !f->input.fault.code)
        f->input.fault = refusal;
    if (f->layout == LAYOUT_HTML || f->layout == LAYOUT_RTF)
        f->input.reader = f->layout == LAYOUT_HTML ? read_html : read_rtf;
    if (f->layout == LAYOUT_JSON_ARRAY || f->layout == LAYOUT_JSON_VALUES)
        advance(r, (size_t)(without_comments(start).at - start.at));
}

static void read_more(record_batch *batch, record_reader *r)
{
    file_state *f = &r->file;
    hld_error *fault = &f->input.fault;
    check_size(batch, r);
    if (f->oversized)
        advance(r, r->pending.n);
    if (f->start > 0) {
        r->pending.n -= f->start;
        memmove(r->pending.at, r->pending.at + f->start, r->pending.n);
        f->scanned -= f->start;
        f->start = 0;
    }
    if (!fault->code && stream_read(&r->pending, f->input.stream, &f->ended, fault) != HLD_OK)
        f->ended = true;
    if (f->layout == LAYOUT_UNDECIDED)
        choose_layout(r);
    if (f->layout == LAYOUT_TABLE)
        table_feed(&r->table, &r->pending, f->ended, r->text_field, fault);
    f->ended |= fault->code != HLD_OK;
}

hld_status read_records(record_batch *batch, record_reader *r, bool just_one, hld_error *err)
{
    file_state *f = &r->file;
    batch->bytes.n = batch->records.n = 0;
    r->path_in_batch = SIZE_MAX;
    while (batch->records.n < (just_one ? 1 : BATCH_RECORDS)) {
        if (batch->bytes.failed || !buffer_room(&r->pending, 0))
            return fail_memory(err);
        if (!f->input.stream) {
            if (batch->bytes.n >= BATCH_BYTES || !open_next_file(batch, r))
                break;
        } else if (has_rows(f) && take_row(batch, r)) {
            continue;
        } else if (f->ended) {
            finish_file(batch, r);
        } else if (has_rows(f) && batch->records.n > 0) {
            break;
        } else {
            read_more(batch, r);
        }
    }
    batch->input_bytes = input_list_position(r->inputs);
    return batch->bytes.failed ? fail_memory(err) : HLD_OK;
}
