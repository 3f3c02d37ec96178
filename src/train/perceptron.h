/* An averaged perceptron over hashed features, with a margin. */
#ifndef HLD_TRAIN_PERCEPTRON_H
#define HLD_TRAIN_PERCEPTRON_H

#include "kernels/kernels.h"

typedef struct {
    const uint32_t *rows;  /* [n_examples][n_features], each below n_rows */
    const uint8_t *labels; /* [n_examples], each below n_labels */
    size_t n_examples, n_features, n_rows, n_labels;
} perceptron_problem;

/* Fits a table for the kernel best_labels. False when out of memory. table: [n_rows][ROW_WIDTH] */
bool perceptron_fit(int8_t *table, const perceptron_problem *problem);

#endif
