/* Where a score lies among those of human and machine texts of its length, and how often a verdict
 * at that length is wrong. */
#ifndef HLD_REPORT_HTML_SCALE_H
#define HLD_REPORT_HTML_SCALE_H

#include "report/results.h"

/* Each is for a result that has a verdict. */
void add_html_scale(buffer *out, const result_style *style, const hld_result *r);
void add_html_error_rates(buffer *out, const result_style *style, const hld_result *r);

#endif
