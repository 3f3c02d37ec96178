/* Tells what a file holds from its name and its first bytes. A format that hld does not read is an
 * error, since scoring its markup as if it were prose would give a wrong result. */
#ifndef HLD_FORMATS_SNIFF_H
#define HLD_FORMATS_SNIFF_H

#include "base/array.h"
#include "hld.h"

hld_status refuse_format(const char *what, const char *remedy, hld_error *err);

typedef enum {
    CONTAINER_NONE,
    CONTAINER_ZIP,
    CONTAINER_PDF
} file_container;

/* From the bytes before any encoding is undone. */
hld_status sniff_container(file_container *out, const char *path, slice start, hld_error *err);

typedef enum {
    LAYOUT_UNDECIDED, /* More bytes are needed. */
    LAYOUT_TEXT,
    LAYOUT_HTML,
    LAYOUT_RTF,
    LAYOUT_TABLE, /* This and those below have rows. */
    LAYOUT_JSON_LINES,
    LAYOUT_JSON_ARRAY,
    LAYOUT_JSON_VALUES /* Objects that span lines, one after another. */
} file_layout;

/* From the text of a file with no container. `whole` says that no more will come. */
hld_status sniff_layout(file_layout *layout, const char *path, slice start, bool whole,
                        const char *text_field, hld_error *err);

/* What follows the white space and the lines of comment, after "#" or "//", at the start. */
slice without_comments(slice text);

#endif
