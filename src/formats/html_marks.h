/* What an element's attributes say about the text within it. */
#ifndef HLD_FORMATS_HTML_MARKS_H
#define HLD_FORMATS_HTML_MARKS_H

#include "formats/styles.h"

enum {
    MARK_LINK = 1 << 0,
    MARK_MAIN = 1 << 1,
    MARK_SURROUNDS = 1 << 2, /* Hidden, or by its role no part of the article. */
    MARK_SURROUNDING_CLASS = 1 << 3,
    MARK_SURROUNDING_ID = 1 << 4,
    MARK_SECTION = 1 << 5, /* A generator names its id after its title, which may be anything. */
    MARK_NOTE = 1 << 6,
    /* Google Docs marks a comment or a note only by the id of the anchor that it opens with. */
    MARK_COMMENT_ANCHOR = 1 << 7,
    MARK_NOTE_ANCHOR = 1 << 8
};

/* A zeroed one says nothing. */
typedef struct {
    unsigned flags;
    text_style style;
} html_marks;

void add_attribute_marks(html_marks *marks, slice name, slice value);

#endif
