#include "base/error.h"
#include "detect/combiner.h"

typedef struct {
    size_t n_levels;
    const double *weights, *offsets; /* [n_levels] */
} linear;

static hld_status open_linear(void *state, const model_file *file, size_t n_levels, hld_error *err)
{
    linear *c = state;
    c->n_levels = n_levels;
    TRY(model_file_numbers(&c->weights, file, "combiner", "weights", n_levels, err));
    return model_file_numbers(&c->offsets, file, "combiner", "offsets", n_levels, err);
}

static void combine(const void *state, double *parts, const double *features)
{
    const linear *c = state;
    for (size_t i = 0; i < c->n_levels; i++)
        parts[i] = c->weights[i] * features[i] + c->offsets[i];
}

static double slope(const void *state, size_t level)
{
    return ((const linear *)state)->weights[level];
}

const combiner_kind linear_combiner = {.name = "linear",
                                       .state_size = sizeof(linear),
                                       .open = open_linear,
                                       .combine = combine,
                                       .slope = slope};
