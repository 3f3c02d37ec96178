/* The `fast` levels of a deep model, and what they make of each text when fitted without it. */
#ifndef HLD_PRETRAINED_DEEP_QUICK_SCORES_H
#define HLD_PRETRAINED_DEEP_QUICK_SCORES_H

#include "pretrained/training/corpus.h"
#include "train/fit_fast.h"

/* A zeroed one is empty. */
typedef struct {
    fast_fit fit;
    size_t *firsts; /* [texts.n] where each text's pieces start */
} quick_scores;

/* Adds the sections of t->levels, and gives the corpus's texts their folds. */
hld_status fit_quick_levels(quick_scores *out, training *t, corpus *c, hld_error *err);

/* In the order of a piece_walk, with excerpts if the text is a person's. */
static inline const text_piece *pieces_of(const quick_scores *q, size_t text)
{
    return q->fit.pieces + q->firsts[text];
}

void quick_scores_free(quick_scores *q);

#endif
