/* What no window of words shows: the rhythm of the sentences, and how words and meanings recur.
 * It needs no model, and runs after the tagger and the vectors. */
#ifndef HLD_ANNOTATE_DISCOURSE_H
#define HLD_ANNOTATE_DISCOURSE_H

#include "annotate/annotator.h"

extern const annotator_kind discourse_annotator;

#endif
