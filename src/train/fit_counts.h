/* Counts each class's n-grams for a level of the kind "counts". */
#ifndef HLD_TRAIN_FIT_COUNTS_H
#define HLD_TRAIN_FIT_COUNTS_H

#include "annotate/passage.h"
#include "store/model_writer.h"

#define END_OF_SEQUENCE UINT32_MAX

typedef struct {
    sequence_id sequence;
    size_t order, n_symbols;
    double smoothing;

    /* The human sequences and then the machine ones, each followed by END_OF_SEQUENCE. */
    const uint32_t *symbols; /* [n] */
    size_t n, n_human;
} counting;

hld_status fit_counts(model_writer *writer, const char *part, const counting *c, hld_error *err);

#endif
