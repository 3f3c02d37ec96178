/* A combiner turns the levels' scores into the log-odds that a passage is a machine's. */
#ifndef HLD_DETECT_COMBINER_H
#define HLD_DETECT_COMBINER_H

#include "store/model_file.h"

/* A combiner's state is `state_size` zeroed bytes, read-only once open. */
typedef struct {
    const char *name;
    size_t state_size;
    hld_status (*open)(void *state, const model_file *file, size_t n_levels, hld_error *err);

    /* Splits the log-odds among the levels, given each level's own score.
     * parts, features: [n_levels] */
    void (*combine)(const void *state, double *parts, const double *features);

    /* By how much a level's part typically rises with its own score. Tokens' evidence is shown on
     * this scale. */
    double (*slope)(const void *state, size_t level);
} combiner_kind;

/* A weight and an offset for each level. */
extern const combiner_kind linear_combiner;

#endif
