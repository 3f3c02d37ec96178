/* A record parsed into a text, its name and its other fields. */
#ifndef HLD_FORMATS_DOCUMENT_H
#define HLD_FORMATS_DOCUMENT_H

#include "formats/records.h"
#include "formats/row.h"

/* Set the two field names and zero the rest. One serves for many records in turn, and what it
 * hands out lasts until the next. */
typedef struct {
    const char *text_field, *id_field;

    const char *path;
    uint64_t line;    /* 0 for a whole file. */
    const char *unit; /* What that counts: "line", or in a table "row". */
    slice id;         /* The row's own, or "<path>:<row>", or the path. */
    bool id_is_number;
    bool lacks_id; /* It is a row without the field. */
    slice text;

    /* Only where the reader was asked for digests: in hexadecimal, of the file's bytes. Null for a
     * row, and for a file that could not be read to its end. */
    const char *sha256;

    row_fields *row; /* Null until the first row. */
    buffer made_id, extracted;
} document;

/* Where it fails, all but `text` is still set, and the message names neither file nor line. */
hld_status document_load(document *doc, const record_batch *batch, const record *r, hld_error *err);

/* As row_field gives it; false if it is missing or null. */
bool document_field(slice *out, const document *doc, const char *name);

/* Leaves it ready for use again. */
void document_free(document *doc);

#endif
