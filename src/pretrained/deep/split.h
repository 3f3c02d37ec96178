/* Parts the texts that the encoder learns from and those that set the weights and thresholds. */
#ifndef HLD_PRETRAINED_DEEP_SPLIT_H
#define HLD_PRETRAINED_DEEP_SPLIT_H

#include "train/folds.h"

/* Of a source that is held out, but beyond the number of texts that are measured. */
#define FOLD_SPARE (FOLD_HELD_OUT + 1)

/* Refuses a name that is no text's source. */
hld_status check_sources(const text_set *set, const char *sources, hld_error *err);

/* Turns the folds of make_folds into FOLD_FITTED, FOLD_HELD_OUT and FOLD_SPARE. It holds out the
 * sources named, such as "news,essays", with the rest of their groups; or with null whole folds
 * that have a fifth of each class. Refuses to leave too few texts of a class on either side. */
hld_status split_for_encoder(text_set *set, const char *sources, hld_error *err);

#endif
