#include "formats/csv_rows.h"

#include <string.h>

#define OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL)
#define CELL_GROWTH ((size_t)256 << 10)

void csv_rows_start(csv_rows *r, char delimiter, bool quoted)
{
    *r = (csv_rows){.open.number = 1};
    csv_init(&r->parser, OPTIONS);
    csv_set_delim(&r->parser, (unsigned char)delimiter);
    csv_set_quote(&r->parser, quoted ? CSV_QUOTE : 0xFF);
    csv_set_blk_size(&r->parser, CELL_GROWTH);
}

static void on_cell(void *bytes, size_t n, void *context)
{
    csv_rows *r = context;
    if (n > 0 && memchr(bytes, '\0', n)) {
        r->open.fault = "a cell holds a NUL character; if it is UTF-16, pass --encoding utf-16le";
        n = 0;
    }
    buffer_add(&r->cells, bytes, n);
    buffer_putc(&r->cells, '\0');
    r->open.n_cells++;
    if (slice_trim((slice){bytes, n}).n > 0) {
        r->open.n_filled++;
        r->open.n_used = r->open.n_cells;
    }
}

static void on_row(int ending, void *context)
{
    csv_rows *r = context;
    bool ends_crlf = ending == '\n' && r->after_return && r->open.n_cells == 0 && !r->open.fault;
    r->after_return = ending == '\r';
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

void csv_rows_feed(csv_rows *r, slice bytes)
{
    while (bytes.n > 0 && !r->cells.failed) {
        if (r->seeking_line_end) {
            r->seeking_line_end = !memchr(bytes.at, '\n', bytes.n);
            slice_take(&bytes, '\n');
            continue;
        }
        slice_cut(&bytes, csv_parse(&r->parser, bytes.at, bytes.n, on_cell, on_row, r));
        if (bytes.n == 0)
            break;
        if (csv_error(&r->parser) != CSV_EPARSE) {
            r->cells.failed = true;
        } else if (r->parser.quoted) {
            abandon_row(r, "a quotation mark within a quoted cell is not doubled; save the table "
                           "again from a spreadsheet");
            r->seeking_line_end = true;
        } else { /* Within a cell that has none around it, a quotation mark is just a mark. */
            csv_set_opts(&r->parser, CSV_REPALL_NL);
            csv_parse(&r->parser, slice_cut(&bytes, 1).at, 1, on_cell, on_row, r);
            csv_set_opts(&r->parser, OPTIONS);
        }
    }
}

void csv_rows_finish(csv_rows *r)
{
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
    free(r->rows.at);
    *r = (csv_rows){};
}

slice cell_at(slice cells, size_t column)
{
    for (; column > 0 && cells.n > 0; column--)
        slice_take(&cells, '\0');
    return cells.n > 0 ? slice_take(&cells, '\0') : slice_of("");
}
