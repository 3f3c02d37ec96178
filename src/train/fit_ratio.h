/* Fits one level's weights: a linear support vector machine over its n-grams, for each fold. */
#ifndef HLD_TRAIN_FIT_RATIO_H
#define HLD_TRAIN_FIT_RATIO_H

#include "train/examples.h"

#define MAX_EPOCHS 30

typedef struct {
    const example_set *set;
    size_t level;
    double cost; /* A greater one follows the data more closely. */

    /* Told of epochs that are done with, MAX_EPOCHS in all. A failure ends the fit. */
    hld_status (*advance)(void *context, size_t n_epochs, hld_error *err);
    void *context;
} ratio_task;

/* The caller frees the arrays, after a failure too. */
typedef struct {
    float *weights; /* [slot_mask + 1] the mean of the fits, each of which left one fold out */
    double bias;
    double *held_out; /* [examples.n] each one's score by the fit that left its fold out */
} fitted_ratio;

/* Writes over the examples' slots of that level, so each level can be fitted once. */
hld_status fit_ratio(fitted_ratio *out, const ratio_task *task, hld_error *err);

#endif
