/* Finds where a list of references ends. Its heading alone proves nothing: prose may follow it. */
#ifndef HLD_TEXT_REFERENCES_H
#define HLD_TEXT_REFERENCES_H

#include "text/lines.h"

/* The end of the list that this line heads, or 0 if it heads none. */
size_t reference_list_end(slice text, const text_line *heading);

#endif
