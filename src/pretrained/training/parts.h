/* Gives a new model its pretrained parts. */
#ifndef HLD_PRETRAINED_TRAINING_PARTS_H
#define HLD_PRETRAINED_TRAINING_PARTS_H

#include "jobs/training.h"

/* A spaCy pipeline, or the distilled tagger where the options name one. Gives the annotator that
 * open_with_annotators then needs, after a space. */
hld_status add_syntax_part(const char **annotator, training *t, hld_error *err);

/* Each records where its part comes from: its option, or else what the papers use. */
hld_status add_lm_part(training *t, hld_error *err);
hld_status add_observer_part(training *t, hld_error *err);
hld_status add_encoder_part(training *t, const char *otherwise, hld_error *err);

/* Opens the model with these annotators, each after a space, in place of any before. */
hld_status open_with_annotators(training *t, const char *names, hld_error *err);

#endif
