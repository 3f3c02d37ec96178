/* The levels' scores for some of a corpus's texts, from which a combiner and thresholds are fitted.
 */
#ifndef HLD_PRETRAINED_TRAINING_MEASUREMENTS_H
#define HLD_PRETRAINED_TRAINING_MEASUREMENTS_H

#include "pretrained/training/corpus.h"
#include "train/fit_combiner.h"

/* The rows are the texts, and then their passages and excerpts. A zeroed one is empty. */
typedef struct {
    size_t n_texts, n_pieces;
    level_scores *rows; /* [n_texts + n_pieces] */
    uint64_t *groups;   /* [n_texts + n_pieces] */
    text_piece *pieces; /* [n_pieces] */
} measurements;

/* Of the texts in one fold. Needs the levels open. */
hld_status measure_fold(measurements *m, training *t, corpus *c, uint8_t fold, hld_error *err);

/* Adds a linear combiner, and the thresholds for its scores of those pieces.
 * weights, offsets: [n_levels] */
hld_status add_line(training *t, const corpus *c, const measurements *m, const double *weights,
                    const double *offsets, hld_error *err);

void measurements_free(measurements *m);

#endif
