/* The fields of a JSON row, or of a table's. The only user of json-c. */
#ifndef HLD_FORMATS_ROW_H
#define HLD_FORMATS_ROW_H

#include "formats/json_skim.h"
#include "hld.h"

/* One serves for many rows in turn, and what it hands out lasts until the next. */
typedef struct row_fields row_fields;

row_fields *row_new(void); /* Null when out of memory. */
void row_free(row_fields *row);

/* Each starts on the next row, whose bytes must last as long. A terminator follows the JSON, and
 * each of the cells and their names. */
void row_clear(row_fields *row);
hld_status row_take_json(row_fields *row, slice json, hld_error *err);
hld_status row_take_cells(row_fields *row, slice cells, const char *names, size_t n_names,
                          hld_error *err);

/* False once cleared, and where the JSON is broken or null. */
bool row_exists(const row_fields *row);

/* The field as text, whatever its type; VALUE_NULL if it is missing. A name matches in another
 * letter case too, and "a.b" reaches into an object. */
value_kind row_field(slice *out, row_fields *row, const char *name);

/* The JSON row's string of this name, or the row itself if it is a string. */
hld_status row_text(slice *out, row_fields *row, const char *name, hld_error *err);

/* The row as it was spelled; empty for a table's. */
slice row_source(const row_fields *row);

/* Whether it has fields, and is no string or array. */
bool row_is_object(const row_fields *row);

/* The row in standard JSON; null when out of memory. */
const char *row_as_json(row_fields *row);

#endif
