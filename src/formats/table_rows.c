#include "formats/table_rows.h"

#include "base/error.h"
#include "text/unicode.h"

static hld_status feed(table_reader *t, buffer *pending, bool ended, bool whole,
                       const char *text_field, hld_error *err)
{
    if (!t->started) {
        if (!ended && pending->n < TABLE_SAMPLE_BYTES)
            return HLD_OK;
        TRY(find_table_layout(&t->layout, buffer_slice(pending), whole, text_field, err));
        csv_rows_start(&t->rows, t->layout.delimiter, t->layout.quoted);
        t->started = true;
    }
    t->next = 0;
    if (csv_rows_clear(&t->rows) > HLD_MAX_TEXT_BYTES)
        return fail(err, HLD_ERR_INPUT,
                    "a row is over the limit of %zu MiB; is a quotation mark never closed?",
                    HLD_MAX_TEXT_BYTES >> 20);
    csv_rows_feed(&t->rows, buffer_slice(pending));
    pending->n = 0;
    if (whole)
        csv_rows_finish(&t->rows);
    if (!t->rows.cells.failed)
        return HLD_OK;
    t->rows.rows.n = 0;
    return fail_memory(err);
}

void table_feed(table_reader *t, buffer *pending, bool ended, const char *text_field,
                hld_error *fault)
{
    feed(t, pending, ended, ended && !fault->code, text_field, fault->code ? nullptr : fault);
}

/* As where several files were joined. The first name may have a byte-order mark. */
static bool repeats_header(const table_layout *layout, slice cells)
{
    slice names = buffer_slice(&layout->names);
    size_t n_same = 0, n_other = 0;
    cells = without_byte_order_mark(cells);
    for (size_t i = 0; cells.n > 0 && names.n > 0; i++) {
        slice cell = slice_trim(slice_take(&cells, '\0'));
        bool same = slice_is_any_case(cell, slice_take(&names, '\0').at);
        if (i == layout->text_column && !same)
            return false;
        n_same += same;
        n_other += !same && cell.n > 0;
    }
    return n_same > n_other;
}

bool table_next_row(table_row *out, table_reader *t)
{
    const table_layout *layout = &t->layout;
    while (t->next < t->rows.rows.n) {
        const csv_row *row = &t->rows.rows.at[t->next++];
        *out = (table_row){csv_row_cells(&t->rows, row), row->number, row->fault};
        if (row->number < layout->first_row || repeats_header(layout, out->cells))
            continue;
        if (!row->fault && !layout->is_sheet &&
            (row->n_used > layout->n_columns || row->n_cells <= layout->text_column)) {
            set_error(&t->fault, HLD_ERR_INPUT,
                      "the table has %zu columns and this row %zu; a text that holds the separator "
                      "or a line break needs quotation marks around it",
                      layout->n_columns, row->n_cells);
            out->fault = t->fault.message;
        }
        return true;
    }
    return false;
}

void table_reader_free(table_reader *t)
{
    if (t->started)
        csv_rows_free(&t->rows);
    buffer_free(&t->layout.names);
    *t = (table_reader){};
}
