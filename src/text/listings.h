/* Tells settings, style sheets, queries and logs by the form of their lines. Their words and their
 * comments may be as ordinary as those of prose. */
#ifndef HLD_TEXT_LISTINGS_H
#define HLD_TEXT_LISTINGS_H

#include "text/blocks.h"

/* Whether such lines make up most of what is not left out. A NUL follows the text. */
bool is_listing(slice text, const omission_list *left_out);

#endif
