/* A record parsed into a text, its name and its other fields. The only user of json-c. */
#ifndef HLD_FORMATS_DOCUMENT_H
#define HLD_FORMATS_DOCUMENT_H

#include "formats/records.h"

#define MAX_JSON_DEPTH 64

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
    slice source; /* A JSON row's own bytes; otherwise empty. */

    /* Only where the reader was asked for digests: in hexadecimal, of the file's bytes. Null for a
     * row, and for a file that could not be read to its end. */
    const char *sha256;

    struct json_tokener *parser;
    struct json_object *row; /* Also a table's row: its cells as strings, in order. */
    buffer made_id, extracted;
} document;

/* Where it fails, all but `text` is still set, and the message names neither file nor line. */
hld_status document_load(document *doc, const record_batch *batch, const record *r, hld_error *err);

/* A row's field as text, whatever its JSON type; false if it is missing or null. A name matches in
 * another letter case too, and "a.b" reaches into an object. */
bool document_field(slice *out, const document *doc, const char *name);

/* Leaves it ready for use again. */
void document_free(document *doc);

#endif
