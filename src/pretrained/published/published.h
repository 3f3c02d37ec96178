/* hld train --method hld: the paper's Algorithm 1, with the 50/50 split of its section C.1.2. */
#ifndef HLD_PRETRAINED_PUBLISHED_PUBLISHED_H
#define HLD_PRETRAINED_PUBLISHED_PUBLISHED_H

#include "pretrained/training/corpus.h"

/* A text's fold. */
enum {
    LIBRARY_HALF,
    CLASSIFIER_HALF
};

hld_status train_published(training *t, hld_error *err);

/* Adds the levels: each class's n-gram tables and datastore. Needs the annotators open. */
hld_status add_library(training *t, corpus *c, hld_error *err);

/* Adds the trees and the calibration. Needs the levels open. */
hld_status add_classifier(training *t, corpus *c, hld_error *err);

#endif
