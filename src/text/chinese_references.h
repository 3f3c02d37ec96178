/* A list of references in a Chinese text, whose entries are set as GB/T 7714 or APA has them. */
#ifndef HLD_TEXT_CHINESE_REFERENCES_H
#define HLD_TEXT_CHINESE_REFERENCES_H

#include "text/lines.h"

/* The end of the last entry, or 0 unless that line is the heading of such a list. */
size_t chinese_reference_list_end(slice text, const text_line *heading);

#endif
