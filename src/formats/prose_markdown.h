/* Writes a document's blocks as plain text, with Markdown's marks on all but running prose. */
#ifndef HLD_FORMATS_PROSE_MARKDOWN_H
#define HLD_FORMATS_PROSE_MARKDOWN_H

#include "formats/prose.h"

void write_markdown(buffer *out, const prose *p);

#endif
