/* Numbers in order, and to and from text: with a decimal point whatever locale the host program has
 * set. */
#ifndef HLD_BASE_NUMBERS_H
#define HLD_BASE_NUMBERS_H

#include "base/array.h"

/* False unless all of the text is one finite number. */
bool parse_number(double *out, slice text);

/* A finite number, in enough digits to read back exactly. Like the next, it never looks like an
 * integer, so a reader that guesses types finds one for the whole column. */
void buffer_add_exact(buffer *out, double number);

/* A number under 10^9 to at most nine decimals, many times faster. */
void buffer_add_rounded(buffer *out, double number);

void buffer_add_count(buffer *out, size_t count);

/* For qsort: ascending. */
int compare_doubles(const void *a, const void *b);

#endif
