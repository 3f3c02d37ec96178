/* The marks of lists and notes, as Markdown and word processors leave them in plain text. Each
 * function takes clean text, and returns the position after the mark, or `start` if there is none.
 */
#ifndef HLD_TEXT_MARKUP_H
#define HLD_TEXT_MARKUP_H

#include "text/tokenise.h"

/* A bullet, or a number such as "2.", "b)", "(iv)" or "1.1". Within a line, as in text that has
 * lost its line breaks, only the forms that cannot be a sentence's first word count. */
size_t skip_list_mark(slice text, size_t start, bool starts_line);

/* The call of a footnote, such as "[^1]". */
size_t skip_note_mark(slice text, size_t start);

/* An address runs to the next blank or bracket, or with `ascii_only` to any other script, less the
 * punctuation at its end. `end` lies in it, after a letter. */
size_t skip_address(const char *text, size_t end, bool ascii_only);

/* At the "]" of "[words](address)", keeps just the words. Returns `start` if it is no link. */
size_t skip_link(token_list *list, const char *text, size_t start);

/* Below a heading comes a gap, a capital or a list. Below a comment comes code, or more of it. */
bool opens_comment(slice text, size_t start);

#define MIDDLE_DOT 0x00B7

/* These are never part of a sentence. */
bool is_bullet(int32_t code_point);

#endif
