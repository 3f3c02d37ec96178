#include "detect/cascade.h"

#include "base/error.h"

hld_status cascade_open(cascade *c, const model_file *file, size_t n_levels, hld_error *err)
{
    double n;
    const double *bounds;
    if (!model_file_has(file, CASCADE_PART, "levels", SECTION_F64))
        return HLD_OK;
    TRY(model_file_setting(&n, file, CASCADE_PART, "levels", 1, (double)n_levels, err));
    c->n_levels = (size_t)n;
    TRY(model_file_numbers(&c->weights, file, CASCADE_PART, "weights", c->n_levels, err));
    TRY(model_file_numbers(&c->offsets, file, CASCADE_PART, "offsets", c->n_levels, err));
    TRY(model_file_numbers(&bounds, file, CASCADE_PART, "doubt", 2, err));
    c->doubt = (doubt){bounds[0], bounds[1]};
    return calibration_open(&c->calibration, file, &quick_calibration, err);
}

double quick_score(const cascade *c, const double *features)
{
    double score = 0;
    for (size_t level = 0; level < c->n_levels; level++)
        score += c->weights[level] * features[level] + c->offsets[level];
    return score;
}
