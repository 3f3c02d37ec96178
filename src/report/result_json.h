/* One document's result as a line of JSON. Offsets are in code points. */
#ifndef HLD_REPORT_RESULT_JSON_H
#define HLD_REPORT_RESULT_JSON_H

#include "report/results.h"

/* Rows often have a "score" or a "language" of their own. */
#define ADDED_FIELD_PREFIX "hld_"

void add_result_json(buffer *out, const result_style *style, const reported_document *doc);

/* Ends a row with the result's fields, each under the prefix. Unless the row's own fields stand
 * open in `out` already, they are the document's id and its text. */
void add_result_to_row(buffer *out, const result_style *style, const reported_document *doc,
                       bool is_open);

#endif
