/* One document as HTML: its row in a report's table, its own part, or a fragment to stand alone. */
#ifndef HLD_REPORT_HTML_DOCUMENT_H
#define HLD_REPORT_HTML_DOCUMENT_H

#include "report/results.h"

/* The cells after the document's name. */
void add_html_cells(buffer *out, const reported_document *doc);

/* What follows the document's name in its own part. */
void add_html_details(buffer *out, const result_style *style, const reported_document *doc);

/* The verdict and the shaded text, with their own styles and no script. */
void add_html_fragment(buffer *out, const result_style *style, const reported_document *doc);

#endif
