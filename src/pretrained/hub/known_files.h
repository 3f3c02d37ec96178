/* The files that hld reads from each kind of pretrained model. */
#ifndef HLD_PRETRAINED_HUB_KNOWN_FILES_H
#define HLD_PRETRAINED_HUB_KNOWN_FILES_H

#include "base/array.h"

#define EXAMPLE_ENCODER "sentence-transformers/all-MiniLM-L6-v2"
#define EXAMPLE_DEBERTA "microsoft/deberta-v3-base"
#define EXAMPLE_PIPELINE "spacy/en_core_web_sm"

typedef struct {
    const char *name;    /* From the model's folder; null for a file that hld has no use for. */
    const char *example; /* The hub name of a supported model of the kind that has this file. */
} known_file;

known_file known_file_named(slice name);

#endif
