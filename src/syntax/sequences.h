/* The distilled tagger in the place of a spaCy pipeline, for the published methods. */
#ifndef HLD_SYNTAX_SEQUENCES_H
#define HLD_SYNTAX_SEQUENCES_H

#include "annotate/annotator.h"

/* Runs the tagger, and gives a word's labels as sequences too. They have no heads. */
extern const annotator_kind tagger_sequences_annotator;

#endif
