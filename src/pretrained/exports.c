/* All that libhld looks up in libhld-pretrained. */
#include "annotate/annotator.h"
#include "levels/level.h"

HLD_API const char hld_pretrained_version[] = HLD_VERSION;

HLD_API const annotator_kind *const hld_pretrained_annotators[] = {NULL};
HLD_API const level_kind *const hld_pretrained_levels[] = {NULL};
