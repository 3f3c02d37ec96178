/* The `fast` method: its levels, and the order in which they, their weights and the thresholds are
 * fitted. */
#ifndef HLD_TRAIN_FIT_FAST_H
#define HLD_TRAIN_FIT_FAST_H

#include "store/model_writer.h"
#include "train/examples.h"

typedef struct {
    const char *name, *templates;
    unsigned slot_bits;
} level_design;

typedef struct {
    example_set examples;
    const level_design *designs[MAX_LEVELS];
    double cost;
    size_t n_workers;

    /* Called from any thread, after each fit. */
    hld_status (*progress)(void *context, size_t done, size_t total, hld_error *err);
    void *context;

    char summary[256]; /* Set by fit_fast: what the held-out scores show. */
} fast_training;

/* Readies the examples for the levels in a list such as "word,pos", or for all with NULL. */
hld_status choose_fast_levels(fast_training *t, const char *list, const kernel_set *kernels,
                              hld_error *err);

/* Adds the levels, the combiner and the calibration, fitted to the examples. */
hld_status fit_fast(model_writer *writer, fast_training *t, hld_error *err);

#endif
