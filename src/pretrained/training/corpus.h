/* The published methods go over their texts after splitting them, so they keep them in memory. */
#ifndef HLD_PRETRAINED_TRAINING_CORPUS_H
#define HLD_PRETRAINED_TRAINING_CORPUS_H

#include "jobs/training.h"

typedef struct {
    size_t start, n_bytes, n_words;
} kept_text;

/* A zeroed one is empty. */
typedef struct {
    text_set texts;
    ARRAY(kept_text) kept; /* [texts.n] */
    buffer bytes;
} corpus;

hld_status corpus_read(corpus *c, training *t, hld_error *err);
void corpus_free(corpus *c);

/* Some of a corpus's texts, and what a pass over them gave. A zeroed one is empty. */
typedef struct {
    ARRAY(uint32_t) numbers;
    buffer *results; /* [numbers.n] */
} selection;

hld_status select_fold(selection *s, const corpus *c, uint8_t fold, hld_error *err);

/* On any thread: appends to `out` what comes of a text whose analysis has started. */
typedef void (*text_visitor)(buffer *out, const void *context, analysis *a, training_text *text);

/* Fills the selection's results, on all the job's workers. */
hld_status corpus_visit(selection *s, corpus *c, training *t, text_visitor visit,
                        const void *context, const char *stage, hld_error *err);

void selection_free(selection *s);

#endif
