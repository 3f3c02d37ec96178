/* The annotators that run one pretrained part. */
#ifndef HLD_PRETRAINED_ANNOTATORS_ANNOTATORS_H
#define HLD_PRETRAINED_ANNOTATORS_ANNOTATORS_H

#include "annotate/annotator.h"

/* Sequences of tags and dependency labels, from a spaCy pipeline. */
extern const annotator_kind syntax_annotator;

/* The sequence of an encoder's subwords and, where the model has a stride, its windows. */
extern const annotator_kind encoder_annotator;

/* A language model's predictions, with cross-entropies where the model has this second part. */
extern const annotator_kind lm_annotator;
#define OBSERVER_PART "observer"

#endif
