/* The names of a pipeline's tags, parts of speech and dependencies. */
#ifndef HLD_PRETRAINED_SPACY_LABELS_H
#define HLD_PRETRAINED_SPACY_LABELS_H

#include "base/string_set.h"
#include "pretrained/spacy/folder.h"
#include "pretrained/spacy/spacy.h"

#define MAX_SPACY_LABELS 256

typedef struct {
    string_set of[N_SPACY_LABEL_KINDS];
} label_names;

/* Starts each kind with "". False when out of memory. */
bool label_names_init(label_names *names);
void label_names_free(label_names *names);

/* Gives the label's number, adding it if it is new. */
hld_status label_names_add(uint8_t *out, label_names *names, spacy_label_kind kind, slice name,
                           spacy_folder *f);

static inline uint8_t *label_of(spacy_token *token, spacy_label_kind kind)
{
    return kind == SPACY_TAG ? &token->tag : kind == SPACY_POS ? &token->pos : &token->dep;
}

#endif
