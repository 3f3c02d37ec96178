/* A row written out again as JSON, for more fields to be added to it. */
#ifndef HLD_FORMATS_ROW_JSON_H
#define HLD_FORMATS_ROW_JSON_H

#include "formats/document.h"

/* Opens an object on one line, with the row's members but for those whose names start with
 * `without`. Values keep their spelling, so no number is rounded. False, adding nothing, where the
 * document is not a row with fields. */
bool open_row_json(buffer *out, const document *doc, const char *without);

#endif
