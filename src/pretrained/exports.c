/* All that libhld looks up in libhld-pretrained. */
#include "annotate/annotator.h"

HLD_API const char hld_pretrained_version[] = HLD_VERSION;

HLD_API const annotator_kind *const hld_pretrained_annotators[] = {NULL};
