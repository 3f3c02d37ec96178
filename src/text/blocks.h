/* Finds the blocks of a text that are not its author's running prose: quotations, code, tables,
 * notes and reference lists. It goes by the marks of Markdown, which the readers of documents
 * write too, so that a pasted text and its file agree. */
#ifndef HLD_TEXT_BLOCKS_H
#define HLD_TEXT_BLOCKS_H

#include "base/array.h"
#include "hld.h"

/* In order, in bytes of the clean text. */
typedef ARRAY(hld_omission) omission_list;

/* Appends them. A NUL follows the text. False when out of memory. */
bool find_blocks(omission_list *out, slice text, bool by_characters);

#endif
