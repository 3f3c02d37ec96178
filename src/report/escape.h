/* Users' text, made safe for where it is written. Bytes that are not UTF-8 become U+FFFD. */
#ifndef HLD_REPORT_ESCAPE_H
#define HLD_REPORT_ESCAPE_H

#include "base/array.h"

/* With its quotes. */
void add_json_string(buffer *out, slice text);

/* Quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula. */
void add_csv_field(buffer *out, slice text);

/* On one line, with control codes and direction overrides spelled out. Returns its columns. */
size_t add_terminal_text(buffer *out, slice text);

/* The same, and safe between tags or in a quoted attribute. */
void add_html_text(buffer *out, slice text);

/* As that, but keeping line breaks and tabs. */
void add_html_lines(buffer *out, slice text);

#endif
