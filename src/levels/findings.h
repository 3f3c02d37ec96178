/* A level whose score an annotator has found already, together with the others'. */
#ifndef HLD_LEVELS_FINDINGS_H
#define HLD_LEVELS_FINDINGS_H

#include "levels/level.h"

/* With the attention that the annotator gave it, and without. */
extern const level_kind finding_level, plain_finding_level;

#endif
