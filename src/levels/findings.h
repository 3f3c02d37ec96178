/* A level whose score an annotator has found already, together with the others'. */
#ifndef HLD_LEVELS_FINDINGS_H
#define HLD_LEVELS_FINDINGS_H

#include "levels/level.h"

extern const level_kind finding_level;

#endif
