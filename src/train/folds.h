/* Splits a training set into folds, so that every text can be scored by a fit that never saw it. */
#ifndef HLD_TRAIN_FOLDS_H
#define HLD_TRAIN_FOLDS_H

#include "train/texts.h"

#define N_FOLDS 10
#define MIN_TEXTS_PER_CLASS 20

/* Refuses a set that has too few texts of a class. */
hld_status check_classes(const text_set *set, hld_error *err);

/* Sets each text's fold. Folds hold whole sources unless one has most of a class, because errors on
 * a source that was never seen are the ones that users meet; otherwise they hold whole groups.
 * Refuses a set that is too small. */
hld_status make_folds(bool *by_source, text_set *set, hld_error *err);

/* The same for two folds of whole groups, at random. */
hld_status make_halves(text_set *set, uint64_t seed, hld_error *err);

enum {
    FOLD_FITTED,
    FOLD_HELD_OUT
};

/* The same for one of five such folds, and the rest. */
hld_status hold_out_a_fifth(text_set *set, uint64_t seed, hld_error *err);

#endif
