/* A combiner turns the levels' scores into the log-odds that a passage is a machine's. */
#ifndef HLD_DETECT_COMBINER_H
#define HLD_DETECT_COMBINER_H

#include "store/model_file.h"

/* A combiner's state is `state_size` zeroed bytes, read-only once open. */
typedef struct {
    const char *name;
    size_t state_size;
    hld_status (*open)(void *state, const model_file *file, size_t n_levels, hld_error *err);

    /* Replaces each level's score with its part of the log-odds, so that the parts add up to them.
     * levels: [n_levels] */
    void (*combine)(const void *state, double *levels);

    /* Rescales one level's evidence to sum to that level's part. evidence: [n_tokens] */
    void (*rescale)(const void *state, double *evidence, size_t level, size_t n_tokens);
} combiner_kind;

/* A weight and an offset for each level. */
extern const combiner_kind linear_combiner;

#endif
