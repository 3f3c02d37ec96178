/* Finds the thresholds for each length and false-positive rate, from scores of human writing. */
#ifndef HLD_TRAIN_FIT_CALIBRATION_H
#define HLD_TRAIN_FIT_CALIBRATION_H

#include "store/model_writer.h"

typedef struct {
    double words, score;
    uint64_t source;
    bool excerpt;
    double usual; /* Set by the fit: the mean score of its source's passages. */
} calibration_score;

/* The score that a new human text passes at each rate. thresholds: [N_RATES], ascending: [n > 0] */
void find_thresholds(double *thresholds, const double *ascending, size_t n);

/* Adds a calibration's human part. The scores, which it sorts, are of passages and excerpts of
 * `n_texts` texts that the fit never saw. scores: [n > 0] */
hld_status fit_calibration(model_writer *writer, const char *part, calibration_score *scores,
                           size_t n, size_t n_texts, hld_error *err);

/* Adds its machine part from such scores of machine texts, for reports to show. */
hld_status fit_machine_scores(model_writer *writer, const char *part, calibration_score *scores,
                              size_t n, hld_error *err);

#endif
