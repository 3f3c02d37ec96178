/* The annotator that needs no model: hashes of each word, its affixes and its shape. */
#ifndef HLD_ANNOTATE_SPELLING_H
#define HLD_ANNOTATE_SPELLING_H

#include "annotate/annotator.h"

extern const annotator_kind spelling_annotator;

/* The value that STREAM_LOWER has for a word of valid UTF-8. */
uint32_t lower_case_hash(slice word);

#endif
