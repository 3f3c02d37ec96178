/* Where one class's texts are the longer, a network learns to tell length. Cutting them to the
 * other's lengths leaves it nothing to learn there. */
#ifndef HLD_PRETRAINED_TRAINING_LENGTHS_H
#define HLD_PRETRAINED_TRAINING_LENGTHS_H

#include "pretrained/training/corpus.h"

/* For each text chosen, its words or those of the one at its quantile in the other class, whichever
 * are fewer; and for some, far fewer. The selection has both classes. limits: [c->texts.n] */
hld_status match_lengths(size_t *limits, const corpus *c, const selection *chosen, hld_error *err);

/* Keeps the analysis to the opening sentences that come nearest to so many words; one at least. */
void select_opening(analysis *a, size_t n_words);

#endif
