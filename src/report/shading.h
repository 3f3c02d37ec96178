/* The evidence as a person reads it on a terminal: the text shaded, and the weightiest phrases. */
#ifndef HLD_REPORT_SHADING_H
#define HLD_REPORT_SHADING_H

#include "report/results.h"

/* Without colour there is no shaded text, only the phrases. */
void add_explanation(buffer *out, const result_style *style, slice text, const hld_result *r);

#endif
