/* The steps that scoring, training and annotating share: from a text to its annotated passages. */
#ifndef HLD_DETECT_ANALYSIS_H
#define HLD_DETECT_ANALYSIS_H

#include "detect/model.h"

/* One thread's working memory. Zero it and set `model`. */
typedef struct {
    const hld_model *model;
    clean_text clean;
    token_list list;
    annotation_state *annotations;
    size_t next_token, end_token;
} analysis;

/* Normalises and tokenises a text, and finds its sentences. */
hld_status analysis_start(analysis *a, slice text, hld_error *err);

/* Annotates the next passage; null after the last. It lasts until the next call. */
passage *analysis_next(analysis *a);

/* Makes analysis_next go over the tokens from `first` up to `end`, as if they were a text. */
void analysis_select(analysis *a, size_t first, size_t end);

/* A hash of the tokens, which is the same for a copy in another layout. */
uint64_t analysis_digest(const analysis *a);

/* The bytes of the given text from the start of one token to the end of another. */
hld_token analysis_source(const analysis *a, const token *first, const token *last);

void analysis_free(analysis *a);

/* One for each worker; null when out of memory. */
analysis *analyses_new(const hld_model *model, size_t n);
void analyses_free(analysis *analyses, size_t n);

#endif
