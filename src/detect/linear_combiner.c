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

static void combine(const void *state, double *levels)
{
    const linear *c = state;
    for (size_t i = 0; i < c->n_levels; i++)
        levels[i] = c->weights[i] * levels[i] + c->offsets[i];
}

/* The offset belongs to no token more than another, so each gets an equal share. */
static void rescale(const void *state, double *evidence, size_t level, size_t n_tokens)
{
    const linear *c = state;
    double share = c->offsets[level] / (double)n_tokens;
    for (size_t i = 0; i < n_tokens; i++)
        evidence[i] = c->weights[level] * evidence[i] + share;
}

const combiner_kind linear_combiner = {.name = "linear",
                                       .state_size = sizeof(linear),
                                       .open = open_linear,
                                       .combine = combine,
                                       .rescale = rescale};
