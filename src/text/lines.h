/* The lines of a clean text, whichever way they end. */
#ifndef HLD_TEXT_LINES_H
#define HLD_TEXT_LINES_H

#include <string.h>

#include "base/array.h"

typedef struct {
    slice content; /* Without white space at either end. */
    size_t indent; /* Columns before the content. */
    size_t next;   /* Where the following line starts. */
} text_line;

/* The line that starts at `start`, which is below `text.n`. A NUL follows the text. */
static inline text_line line_at(slice text, size_t start)
{
    text_line line = {};
    for (; text.at[start] == ' ' || text.at[start] == '\t'; start++)
        line.indent += text.at[start] == '\t' ? 4 : 1;
    size_t end = start + strcspn(text.at + start, "\r\n");
    line.content = slice_trim((slice){text.at + start, end - start});
    line.next = end + (end < text.n) + (text.at[end] == '\r' && text.at[end + 1] == '\n');
    return line;
}

static inline size_t line_end(slice text, const text_line *line)
{
    return (size_t)(line->content.at - text.at) + line->content.n;
}

#endif
