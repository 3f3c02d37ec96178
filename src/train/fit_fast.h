/* The `fast` method: its levels, and the order in which they, their weights and the thresholds are
 * fitted. */
#ifndef HLD_TRAIN_FIT_FAST_H
#define HLD_TRAIN_FIT_FAST_H

#include "store/model_writer.h"
#include "train/examples.h"
#include "train/fit_combiner.h"
#include "train/held_out.h"
#include "train/level_list.h"

#define FAST_ANNOTATORS "spelling tagger vectors discourse"

typedef struct {
    example_set examples;
    level_list levels;
    const struct level_design *designs; /* Set by prepare_fast_levels. */
    double cost;
    size_t n_workers;

    /* Called from any thread, as the fits go on. */
    hld_status (*progress)(void *context, size_t done, size_t total, hld_error *err);
    void *context;
} fast_training;

/* Readies the examples for the levels. */
hld_status prepare_fast_levels(fast_training *t, const hld_model *model, hld_error *err);

typedef struct {
    level_line line;
    bool by_source; /* Whether whole sources were held out. */
    size_t n_pieces;
    text_piece *pieces; /* [n_pieces] one for each example, which the caller frees */
} fast_fit;

/* Adds each level's own sections, fitted to the examples. */
hld_status fit_fast_levels(fast_fit *out, model_writer *writer, fast_training *t, hld_error *err);

/* Those, the list of them, the combiner and the calibration. */
hld_status fit_fast(held_out_summary *summary, model_writer *writer, fast_training *t,
                    hld_error *err);

#endif
