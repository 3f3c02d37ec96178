/* Cuts delimited text into rows of cells. A broken row spoils no other. The only user of libcsv. */
#ifndef HLD_FORMATS_CSV_ROWS_H
#define HLD_FORMATS_CSV_ROWS_H

#include <csv.h>
#include <stdint.h>

#include "base/array.h"

#define MAX_COLUMNS 16384 /* As in Excel. */

/* For a table of one column. */
#define NO_DELIMITER '\x1F'

typedef struct {
    size_t start, n; /* Of its cells, each with a terminator. */
    size_t n_cells;  /* All of them, */
    size_t n_used;   /* up to the last that is not blank, */
    size_t n_filled; /* and without any that are. */
    uint64_t number; /* As a spreadsheet shows it. */
    const char *fault;
} csv_row;

typedef struct {
    buffer cells;
    ARRAY(csv_row) rows; /* Without the blank ones. */

    buffer held; /* Bytes that are yet to be cut. */
    struct csv_parser parser;
    csv_row open;
    bool after_return, seeking_line_end;
    bool within_row; /* libcsv has some of it. */
} csv_rows;

void csv_rows_start(csv_rows *r, char delimiter, bool quoted);

/* Each appends the rows that it completes. Out of memory, they set `cells.failed`. */
void csv_rows_feed(csv_rows *r, slice bytes);
void csv_rows_finish(csv_rows *r);

/* Forgets the complete rows, and gives the bytes held for the one under way. */
size_t csv_rows_clear(csv_rows *r);

void csv_rows_free(csv_rows *r);

static inline slice csv_row_cells(const csv_rows *r, const csv_row *row)
{
    return (slice){r->cells.at + row->start, row->n};
}

/* Blank where the row has too few. */
slice cell_at(slice cells, size_t column);

#endif
