/* A runtime for spaCy's small pipelines, such as en_core_web_sm: tokens, tags and dependency trees,
 * from the folder that spaCy publishes. */
#ifndef HLD_PRETRAINED_SPACY_SPACY_H
#define HLD_PRETRAINED_SPACY_SPACY_H

#include <stdint.h>

#include "base/array.h"
#include "pretrained/dense/matrix.h"

typedef struct spacy_model spacy_model;   /* Read-only once open; share it freely. */
typedef struct spacy_worker spacy_worker; /* Scratch memory and caches; one thread at a time. */

/* As in spaCy, white space is a token too, but for one space after another token. */
typedef struct {
    uint32_t start, end; /* Bytes of the text. */
    uint32_t head;       /* An index among the text's tokens; a root is its own head. */
    uint8_t tag, pos, dep;
    bool starts_sentence; /* A sentence is one tree. */
} spacy_token;

typedef enum {
    SPACY_TAG, /* The treebank's own part of speech, such as NNS. */
    SPACY_POS, /* The universal one, such as NOUN. */
    SPACY_DEP,
    N_SPACY_LABEL_KINDS
} spacy_label_kind;

hld_status spacy_open(spacy_model **out, const char *folder, matrix_precision precision,
                      hld_error *err);
void spacy_close(spacy_model *model);

/* Of the files that affect results. */
uint64_t spacy_digest(const spacy_model *model);

/* At most 256 of a kind. Label 0 is "", for a token that the pipeline gave none. */
size_t spacy_label_count(const spacy_model *model, spacy_label_kind kind);
const char *spacy_label(const spacy_model *model, spacy_label_kind kind, size_t id);

hld_status spacy_worker_new(spacy_worker **out, const spacy_model *model, hld_error *err);
void spacy_worker_free(spacy_worker *worker);

/* `text` is valid UTF-8 of under 2 GB. `*tokens` lasts until the worker's next call, and does not
 * depend on its earlier ones. */
hld_status spacy_parse(const spacy_token **tokens, size_t *n, spacy_worker *worker, slice text,
                       hld_error *err);

#endif
