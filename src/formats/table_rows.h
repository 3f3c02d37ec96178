/* A table's rows of data, as its bytes arrive. */
#ifndef HLD_FORMATS_TABLE_ROWS_H
#define HLD_FORMATS_TABLE_ROWS_H

#include "formats/table_layout.h"

/* Zero it, and set the layout's delimiter if that is known. */
typedef struct {
    table_layout layout;
    csv_rows rows;
    bool started;
    size_t next;
    hld_error fault;
} table_reader;

typedef struct {
    slice cells;     /* Each with a terminator. */
    uint64_t number; /* As a spreadsheet shows it. */
    const char *fault;
} table_row;

/* Takes the pending bytes, once there are enough to show the layout. The rows before are lost.
 * Where `fault` is set already, the bytes ended early: the last row is dropped and it stays. */
void table_feed(table_reader *t, buffer *pending, bool ended, const char *text_field,
                hld_error *fault);

/* False when it needs more bytes. The row lasts until the next call. */
bool table_next_row(table_row *out, table_reader *t);

void table_reader_free(table_reader *t);

#endif
