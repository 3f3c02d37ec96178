/* The marks of lists and notes, as Markdown and word processors leave them in plain text. Each
 * function takes clean text, and returns the position after the mark, or `start` if there is none.
 */
#ifndef HLD_TEXT_MARKUP_H
#define HLD_TEXT_MARKUP_H

#include "base/array.h"

/* A bullet, or a number such as "2.", "b)", "(iv)" or "1.1". Within a line, as in text that has
 * lost its line breaks, only the forms that cannot be a sentence's first word count. */
size_t skip_list_mark(slice text, size_t start, bool starts_line);

/* The call of a footnote, such as "[^1]". */
size_t skip_note_mark(slice text, size_t start);

#endif
