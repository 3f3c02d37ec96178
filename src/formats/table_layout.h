/* Finds a table's delimiter, its header and its column of texts from its first rows. */
#ifndef HLD_FORMATS_TABLE_LAYOUT_H
#define HLD_FORMATS_TABLE_LAYOUT_H

#include "formats/csv_rows.h"
#include "hld.h"

/* The sample is the whole table, or at least this much of it. */
#define TABLE_SAMPLE_BYTES ((size_t)256 << 10)

/* Zero it, and set `is_sheet` for a workbook's. */
typedef struct {
    bool is_sheet; /* Has commas, and rows that end at their last filled cell. */
    char delimiter;
    bool quoted;
    uint64_t first_row; /* The number of the first that holds data. */
    buffer names;       /* Of the columns, each with a terminator. */
    size_t n_columns, text_column;
    bool lacks_texts; /* Where it fails: for want of a column, and not for a doubt. */
} table_layout;

/* Without a column of the name `text_field`, where that is the default, takes the one that holds
 * prose. Free `names` even where it fails. */
hld_status find_table_layout(table_layout *layout, slice sample, bool whole, const char *text_field,
                             hld_error *err);

/* For a file whose name does not say: a header, then rows of its width, some with an essay. */
bool looks_like_table(slice sample);

#endif
