#include "formats/csv_rows.h"

#include <string.h>

#define OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL)
#define MOST_HELD_BYTES ((size_t)32 << 10)
#define CELL_GROWTH ((size_t)256 << 10)

void csv_rows_start(csv_rows *r, char delimiter, bool quoted)
{
    *r = (csv_rows){.open.number = 1};
    csv_init(&r->parser, OPTIONS);
    csv_set_delim(&r->parser, (unsigned char)delimiter);
    csv_set_quote(&r->parser, quoted ? CSV_QUOTE : 0xFF);
    csv_set_blk_size(&r->parser, CELL_GROWTH);
}

/* The cell's bytes are the last in `cells`, from `start` on. */
static void end_cell(csv_rows *r, size_t start)
{
    bool is_filled =
        !r->cells.failed && slice_trim((slice){r->cells.at + start, r->cells.n - start}).n > 0;
    buffer_putc(&r->cells, '\0');
    r->open.n_cells++;
    if (is_filled) {
        r->open.n_filled++;
        r->open.n_used = r->open.n_cells;
    }
}

static void on_cell(void *bytes, size_t n, void *context)
{
    csv_rows *r = context;
    if (n > 0 && memchr(bytes, '\0', n)) {
        r->open.fault = "a cell holds a NUL character; if it is UTF-16, pass --encoding utf-16le";
        n = 0;
    }
    size_t start = r->cells.n;
    buffer_add(&r->cells, bytes, n);
    end_cell(r, start);
}

static void on_row(int ending, void *context)
{
    csv_rows *r = context;
    bool ends_crlf = ending == '\n' && r->after_return && r->open.n_cells == 0 && !r->open.fault;
    r->after_return = ending == '\r';
    r->within_row = false;
    r->open.n = r->cells.n - r->open.start;
    if (r->open.n_filled > 0 || r->open.fault)
        r->cells.failed |= !array_push(&r->rows, r->open);
    r->open = (csv_row){.start = r->cells.n, .number = r->open.number + !ends_crlf};
}

static void abandon_row(csv_rows *r, const char *fault)
{
    r->open.fault = fault;
    on_row(0, r);
    csv_set_opts(&r->parser, 0);
    csv_fini(&r->parser, nullptr, nullptr, nullptr);
    csv_set_opts(&r->parser, OPTIONS);
}

/* Each of these two adds a cell's bytes and returns what follows them; null if it never closes. */
static const char *copy_quoted_cell(buffer *out, const char *at)
{
    for (const char *quote; (quote = strchr(++at, '"')); at = quote + 1) {
        buffer_add(out, at, (size_t)(quote - at) + (quote[1] == '"'));
        if (quote[1] != '"')
            return quote + 1;
    }
    return nullptr;
}

static const char *copy_bare_cell(buffer *out, const char *at, const char *stops)
{
    slice cell = {at, strcspn(at, stops)};
    at += cell.n;
    while (cell.n > 0 && (*cell.at == ' ' || *cell.at == '\t'))
        slice_cut(&cell, 1);
    while (cell.n > 0 && (cell.at[cell.n - 1] == ' ' || cell.at[cell.n - 1] == '\t'))
        cell.n--;
    buffer_add(out, cell.at, cell.n);
    return at;
}

/* Takes a whole row that keeps to RFC 4180 a cell at a time, where libcsv goes byte by byte. A
 * terminator follows the bytes. `*is_open` says that they end within the row. */
static bool take_plain_row(csv_rows *r, slice *bytes, bool *is_open)
{
    const char delimiter = (char)csv_get_delim(&r->parser), quote = (char)csv_get_quote(&r->parser);
    const char stops[] = {delimiter, quote, '\r', '\n', '\0'};
    const csv_row before = r->open;
    const char *at = bytes->at;
    for (;; at++) {
        size_t start = r->cells.n;
        at = *at == '"' && quote == '"' ? copy_quoted_cell(&r->cells, at)
                                        : copy_bare_cell(&r->cells, at, stops);
        if (!at || (*at != delimiter && *at != '\r' && *at != '\n'))
            break;
        if (*at == delimiter || at > bytes->at)
            end_cell(r, start);
        if (*at != delimiter) {
            on_row(*at, r);
            slice_cut(bytes, (size_t)(at + 1 - bytes->at));
            return true;
        }
    }
    *is_open = (!at || !*at) && bytes->n <= MOST_HELD_BYTES && strlen(bytes->at) == bytes->n;
    r->open = before;
    r->cells.n = before.start;
    return false;
}

/* The line has no ending before its last byte, so a row can end only there. */
static void parse_line(csv_rows *r, slice line)
{
    r->within_row = true;
    for (;;) {
        slice_cut(&line, csv_parse(&r->parser, line.at, line.n, on_cell, on_row, r));
        if (line.n == 0)
            return;
        if (csv_error(&r->parser) != CSV_EPARSE) {
            r->cells.failed = true;
            return;
        }
        if (r->parser.quoted) {
            abandon_row(r, "a quotation mark within a quoted cell is not doubled; save the table "
                           "again from a spreadsheet");
            r->seeking_line_end = line.at[line.n - 1] != '\n';
            return;
        }
        /* Within a cell that has none around it, a quotation mark is just a mark. */
        csv_set_opts(&r->parser, CSV_REPALL_NL);
        csv_parse(&r->parser, slice_cut(&line, 1).at, 1, on_cell, on_row, r);
        csv_set_opts(&r->parser, OPTIONS);
    }
}

/* Leaves a short row that is not complete in `held`, unless no more will come. */
static void take_rows(csv_rows *r, bool is_last)
{
    slice bytes = {buffer_string(&r->held), r->held.n};
    r->cells.failed |= r->held.failed;
    while (bytes.n > 0 && !r->cells.failed) {
        bool is_open = false;
        if (r->seeking_line_end) {
            r->seeking_line_end = !memchr(bytes.at, '\n', bytes.n);
            slice_take(&bytes, '\n');
        } else if (r->within_row || !take_plain_row(r, &bytes, &is_open)) {
            if (is_open && !is_last)
                break;
            size_t n = strcspn(bytes.at, "\r\n") + 1;
            parse_line(r, slice_cut(&bytes, MIN(n, bytes.n)));
        }
    }
    r->held.n = r->cells.failed ? 0 : bytes.n;
    if (r->held.n > 0)
        memmove(r->held.at, bytes.at, bytes.n);
}

void csv_rows_feed(csv_rows *r, slice bytes)
{
    buffer_add(&r->held, bytes.at, bytes.n);
    take_rows(r, false);
}

void csv_rows_finish(csv_rows *r)
{
    take_rows(r, true);
    if (csv_fini(&r->parser, on_cell, on_row, r) != 0)
        abandon_row(r, "a quotation mark opens a cell that never closes; is the file cut short?");
}

size_t csv_rows_clear(csv_rows *r)
{
    if (r->open.start > 0 && !r->cells.failed) {
        r->cells.n -= r->open.start;
        memmove(r->cells.at, r->cells.at + r->open.start, r->cells.n);
        r->open.start = 0;
    }
    r->rows.n = 0;
    return r->cells.n + r->parser.entry_pos;
}

void csv_rows_free(csv_rows *r)
{
    csv_free(&r->parser);
    buffer_free(&r->cells);
    buffer_free(&r->held);
    free(r->rows.at);
    *r = (csv_rows){};
}

slice cell_at(slice cells, size_t column)
{
    for (; column > 0 && cells.n > 0; column--)
        slice_take(&cells, '\0');
    return cells.n > 0 ? slice_take(&cells, '\0') : slice_of("");
}
