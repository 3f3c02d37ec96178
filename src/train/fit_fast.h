/* The `fast` method: its levels, and the order in which they, their weights and the thresholds are
 * fitted. */
#ifndef HLD_TRAIN_FIT_FAST_H
#define HLD_TRAIN_FIT_FAST_H

#include "store/model_writer.h"
#include "train/examples.h"
#include "train/held_out.h"
#include "train/level_list.h"

typedef struct {
    example_set examples;
    level_list levels;
    double cost;
    size_t n_workers;

    /* Called from any thread, after each fit. */
    hld_status (*progress)(void *context, size_t done, size_t total, hld_error *err);
    void *context;

    held_out_summary *summary; /* Filled by fit_fast. */
} fast_training;

/* Readies the examples for the levels. */
hld_status prepare_fast_levels(fast_training *t, const kernel_set *kernels, hld_error *err);

/* Adds the levels, the combiner and the calibration, fitted to the examples. */
hld_status fit_fast(model_writer *writer, fast_training *t, hld_error *err);

#endif
