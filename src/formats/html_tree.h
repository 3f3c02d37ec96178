/* Parses a web page within limits on time and memory. With html.c, the only user of Gumbo. */
#ifndef HLD_FORMATS_HTML_TREE_H
#define HLD_FORMATS_HTML_TREE_H

#include <gumbo.h>

#include "base/array.h"
#include "hld.h"

#define MAX_HTML_BYTES ((size_t)32 << 20)
#define MAX_HTML_DEPTH 512

/* The name that pictures, formulas, templates, menus and frames have in the tree. */
#define HTML_NOT_PROSE "x-x"

typedef struct {
    const GumboNode *root;
    buffer source;
    struct html_arena *arena;
} html_tree;

/* Takes UTF-8, or the encoding that the page declares. Free the tree even where this fails. */
hld_status html_tree_parse(html_tree *tree, slice bytes, hld_error *err);
void html_tree_free(html_tree *tree);

/* Goes over a subtree in order. Set `root` and zero the rest. */
typedef struct {
    const GumboNode *root, *node;
    bool leaving; /* An element is met twice: before its children and after them. */
    size_t depth;
} html_walk;

/* False at the end. Setting `leaving` passes over an element's children and its second visit. */
bool html_walk_next(html_walk *walk);

#endif
