/* Scores a passage with MHFD, and leaves a finding for each group: its Shapley value, its attention
 * weight, and each token's evidence. It runs after the annotators of syntax and predictions. */
#ifndef HLD_PRETRAINED_MHFD_ANNOTATOR_H
#define HLD_PRETRAINED_MHFD_ANNOTATOR_H

#include "annotate/annotator.h"

extern const annotator_kind fusion_annotator;

#endif
