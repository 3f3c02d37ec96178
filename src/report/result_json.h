/* One document's result as a line of JSON. Offsets are in code points. */
#ifndef HLD_REPORT_RESULT_JSON_H
#define HLD_REPORT_RESULT_JSON_H

#include "report/results.h"

void add_result_json(buffer *out, const result_style *style, const reported_document *doc);

#endif
