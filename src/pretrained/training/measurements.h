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

/* The line through the first `n_levels` scores of the texts' rows, which it makes standard ones.
 * Each weight has the sign of its level's own slope. `pull` is as for fit_level_weights. */
level_line fit_line(measurements *m, size_t n_levels, double pull);

/* Gives the pieces the line's scores, and adds the thresholds for them. */
hld_status add_thresholds(training *t, const corpus *c, const measurements *m,
                          const level_line *line, hld_error *err);

void measurements_free(measurements *m);

#endif
