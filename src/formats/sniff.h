/* Tells what a file holds from its name and its first bytes. */
#ifndef HLD_FORMATS_SNIFF_H
#define HLD_FORMATS_SNIFF_H

#include "base/array.h"
#include "hld.h"

typedef enum {
    LAYOUT_UNDECIDED, /* More bytes are needed. */
    LAYOUT_TEXT,
    LAYOUT_JSON_LINES,
    LAYOUT_JSON_ARRAY,
    LAYOUT_JSON_VALUES /* Objects that span lines, one after another. */
} file_layout;

/* `whole` says that no more bytes will come. A format that hld does not read is an error. */
hld_status sniff(file_layout *layout, const char *path, slice start, bool whole, hld_error *err);

#endif
