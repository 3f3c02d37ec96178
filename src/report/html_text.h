/* A document's text as HTML: shaded by evidence, with what was flagged or left out set apart. */
#ifndef HLD_REPORT_HTML_TEXT_H
#define HLD_REPORT_HTML_TEXT_H

#include "report/results.h"

/* Shades the text by `level`. With `switchable`, it also carries each level's shades and a switch
 * for view.js. A text without a verdict is not shaded, lest the colours be taken for one. */
void add_html_shaded_text(buffer *out, const hld_model *model, slice text, const hld_result *r,
                          size_t level, bool switchable);

#endif
