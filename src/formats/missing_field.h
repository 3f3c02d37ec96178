/* The error for a row or a table that lacks the field of texts. */
#ifndef HLD_FORMATS_MISSING_FIELD_H
#define HLD_FORMATS_MISSING_FIELD_H

#include "base/array.h"
#include "base/error.h"

#define MAX_LISTED_BYTES 200

static inline void list_field(buffer *list, const char *name)
{
    if (list->n < MAX_LISTED_BYTES)
        buffer_printf(list, "%s\"%.60s\"", list->n ? ", " : "", name);
}

/* Frees the list of those that there are. */
static inline hld_status fail_missing_field(const char *name, buffer *list, bool in_table,
                                            hld_error *err)
{
    set_error(err, HLD_ERR_INPUT, "no %s \"%s\" (the %s has %s); name one with --text-field",
              in_table ? "column" : "field", name, in_table ? "table" : "row",
              list->n ? buffer_string(list) : "none");
    buffer_free(list);
    return HLD_ERR_INPUT;
}

#endif
