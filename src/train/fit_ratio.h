/* Fits one level's weights: a linear support vector machine over its n-grams. */
#ifndef HLD_TRAIN_FIT_RATIO_H
#define HLD_TRAIN_FIT_RATIO_H

#include "train/examples.h"

typedef struct {
    float *weights; /* [slot_mask + 1], which the caller frees. */
    double bias;
} fitted_ratio;

/* Fits on the texts outside `held_out_fold`. A greater cost follows the data more closely. False
 * when out of memory. */
bool fit_ratio(fitted_ratio *out, const example_set *set, size_t level, size_t held_out_fold,
               double cost);

double ratio_score(const fitted_ratio *ratio, const example *e, size_t level);

#endif
