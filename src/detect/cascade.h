/* A model's quick levels decide alone where they are sure of a passage, and its pretrained parts
 * run only on the rest. Their own line then stands for the whole model's, and the two together have
 * thresholds of their own. */
#ifndef HLD_DETECT_CASCADE_H
#define HLD_DETECT_CASCADE_H

#include "detect/calibration.h"
#include "levels/level.h"

#define CASCADE_PART "cascade"

/* The quick levels are sure of a score outside this. */
typedef struct {
    double low, high;
} doubt;

static inline bool is_sure(doubt d, double quick_score)
{
    return quick_score < d.low || quick_score > d.high;
}

typedef struct {
    size_t n_levels; /* The quick ones, which are the model's first; 0 where it has no cascade. */
    const double *weights, *offsets; /* [n_levels] */
    doubt doubt;
    calibration calibration; /* Of the quick levels alone. */
} cascade;

hld_status cascade_open(cascade *c, const model_file *file, size_t n_levels, hld_error *err);

/* The quick levels' log-odds. features: [c->n_levels] */
double quick_score(const cascade *c, const double *features);

#endif
