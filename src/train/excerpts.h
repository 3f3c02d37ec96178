/* Shorter runs of a passage, so that thresholds can be fitted for shorter texts than were given. */
#ifndef HLD_TRAIN_EXCERPTS_H
#define HLD_TRAIN_EXCERPTS_H

#include "annotate/passage.h"

#define MAX_EXCERPTS 3

typedef struct {
    size_t first, n; /* Tokens, from the start of the passage. */
} excerpt;

/* A half, a quarter and an eighth of the passage, while they are long enough for a verdict. The
 * same passage always gives the same ones. Returns how many. excerpts: [MAX_EXCERPTS] */
size_t choose_excerpts(excerpt *excerpts, passage *p);

#endif
