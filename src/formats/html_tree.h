/* Parses a web page within limits on time and memory. */
#ifndef HLD_FORMATS_HTML_TREE_H
#define HLD_FORMATS_HTML_TREE_H

#include <gumbo.h>

#include "formats/html_outline.h"

#define MAX_HTML_BYTES ((size_t)32 << 20)
#define MAX_HTML_DEPTH 512

typedef struct {
    const html_marks *marks; /* Null for a text. */
    GumboTag tag;
    uint32_t end;      /* The number of the first node that is not within this one. */
    uint32_t start, n; /* Of a text, within the tree's. */
} html_node;

typedef struct {
    ARRAY(html_node) nodes; /* In the page's order, from the root. */
    buffer text;
    html_outline outline;
} html_tree;

/* Takes UTF-8, or the encoding that the page declares. Free the tree even where this fails. */
hld_status html_tree_parse(html_tree *tree, slice bytes, hld_error *err);
void html_tree_free(html_tree *tree);

#endif
