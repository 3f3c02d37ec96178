/* What every method does last, with scores from fits that never saw the text. */
#ifndef HLD_TRAIN_HELD_OUT_H
#define HLD_TRAIN_HELD_OUT_H

#include "detect/calibration.h"
#include "store/model_writer.h"
#include "train/texts.h"

/* A zeroed one is ready. */
typedef struct {
    size_t n_humans, n_assessable_humans; /* Of those held out. */
    buffer words; /* Ends with "on ", for the method to say what was scored. */
} held_out_summary;

/* Adds the calibration and the machine texts' scores.
 * pieces: [n] of both classes, each text's side by side */
hld_status fit_to_held_out(held_out_summary *summary, model_writer *writer,
                           const calibration_parts *parts, const text_set *texts,
                           const text_piece *pieces, size_t n, hld_error *err);

#endif
