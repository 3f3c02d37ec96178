/* Cuts a page down to the bare tags from which Gumbo builds the tree, since it is slow over every
 * byte. Attributes become marks; scripts, comments, pictures, formulas and menus are dropped, some
 * of which Gumbo would abort on; and a short key stands in for each piece of text. */
#ifndef HLD_FORMATS_HTML_OUTLINE_H
#define HLD_FORMATS_HTML_OUTLINE_H

#include "formats/html_marks.h"

typedef struct {
    size_t place; /* Of the tag, in the markup. */
    html_marks marks;
} marked_tag;

/* A zeroed one is ready. Out of memory, `markup.failed` is set. */
typedef struct {
    buffer markup;
    ARRAY(slice) pieces;
    ARRAY(marked_tag) tags;
} html_outline;

/* A terminator must follow the page, which must outlive the outline. */
void html_outline_make(html_outline *out, slice page);
void html_outline_free(html_outline *outline);

/* The marks of the tag that starts at this byte of the markup; any other has none. */
const html_marks *html_outline_marks(const html_outline *outline, const char *tag);

/* Appends what a text of the markup stands for. Each piece is given only once. */
void html_outline_restore(buffer *out, html_outline *outline, const char *text);

#endif
