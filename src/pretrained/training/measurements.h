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

/* The line through the first `n_levels` scores of the texts' rows. The first `n_log_odds` of them
 * rise toward the machine's; the rest may run either way, and are left as standard scores. */
level_line fit_line(measurements *m, size_t n_levels, size_t n_log_odds);

/* Gives each piece the line's score. */
void score_pieces(const measurements *m, const level_line *line);

/* Adds the line as the combiner, and the thresholds for its scores of the pieces. */
hld_status add_line(training *t, const corpus *c, const measurements *m, const level_line *line,
                    hld_error *err);

void measurements_free(measurements *m);

#endif
