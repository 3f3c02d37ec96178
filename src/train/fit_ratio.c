/* Squared hinge loss with an L2 penalty, by dual coordinate descent (Hsieh et al., ICML 2008).
 *
 * A feature's value is scale[f] / sqrt(distinct features). The scale acts as a prior on how large
 * its weight may grow, and is folded into the weight, so scoring needs one table. */
#include "train/fit_ratio.h"

#include <math.h>

#include "base/random.h"

#define MAX_EPOCHS 30
#define TOLERANCE 0.02
#define MIN_PASSAGES_WITH_FEATURE 2
#define BIAS_VARIANCE 0.1f

/* How much a feature's scale grows with its counted ratio, and the least that ratio is taken as. */
#define RATIO_POWER 0.3
#define LEAST_RATIO 0.3

typedef struct {
    float weight;
    float variance; /* The square of its scale. */
} feature;

typedef struct {
    const uint32_t *slots;
    uint32_t n_slots;
    float sign;      /* 1 for machine, -1 for human. */
    float norm;      /* 1 / sqrt(n_slots) */
    float curvature; /* Its squared length, plus `softness`. */
    float softness;  /* 1 / (2 * its cost) */
    float alpha;
} constraint;

typedef struct {
    const example_set *set;
    size_t level, held_out_fold, n_features;
    feature *features;
    ARRAY(constraint) constraints;
    double bias;
} problem;

static float norm_of(size_t n_slots)
{
    return 1 / sqrtf((float)MAX(n_slots, 1));
}

static bool is_fitted(const problem *p, const example *e)
{
    return !e->piece.excerpt && text_of(p->set, e)->fold != p->held_out_fold;
}

/* A feature's scale is its inverse document frequency, raised where the classes' counts differ.
 * All are then multiplied so that the typical example has length 1. */
static bool set_scales(problem *p)
{
    uint32_t (*counts)[2] = calloc(p->n_features, sizeof *counts);
    if (!counts)
        return false;
    double n_passages = 0, totals[2] = {0, 0};
    for (size_t index = 0; index < p->set->examples.n; index++) {
        const example *e = &p->set->examples.at[index];
        if (!is_fitted(p, e))
            continue;
        bool machine = text_of(p->set, e)->machine;
        const uint32_t *slots = example_slots(e, p->level);
        for (size_t i = 0; i < e->n_slots[p->level]; i++)
            counts[slots[i]][machine]++;
        totals[machine] += e->n_slots[p->level];
        n_passages++;
    }

    double total = totals[0] + totals[1], squared_lengths = 0;
    for (size_t f = 0; f < p->n_features; f++) {
        double count = counts[f][0] + counts[f][1];
        if (count < MIN_PASSAGES_WITH_FEATURE)
            continue;
        double ratio = log((counts[f][1] * total / (2 * totals[1]) + 1) /
                           (counts[f][0] * total / (2 * totals[0]) + 1));
        double scale = (1 + log(n_passages / count)) * pow(LEAST_RATIO + fabs(ratio), RATIO_POWER);
        p->features[f].variance = (float)(scale * scale);
        squared_lengths += scale * scale * count;
    }
    for (size_t f = 0; squared_lengths > 0 && f < p->n_features; f++)
        p->features[f].variance *= (float)(total / squared_lengths);
    free(counts);
    return true;
}

/* A long text counts for more than a short one, but not in proportion. */
static double importance(const example_set *set, const example *e)
{
    return text_of(set, e)->weight * sqrtf(e->piece.share);
}

/* The two classes weigh the same in all, and the typical text weighs 1. */
static bool set_constraints(problem *p, double cost)
{
    const example *examples = p->set->examples.at, *end = examples + p->set->examples.n;
    double totals[2] = {0, 0};
    for (const example *e = examples; e < end; e++)
        totals[text_of(p->set, e)->machine] += is_fitted(p, e) ? importance(p->set, e) : 0;

    for (const example *e = examples; e < end; e++) {
        bool machine = text_of(p->set, e)->machine;
        if (!is_fitted(p, e))
            continue;
        double weight = importance(p->set, e) * (double)p->set->texts.n / (2 * totals[machine]);
        constraint c = {.slots = example_slots(e, p->level),
                        .n_slots = e->n_slots[p->level],
                        .sign = machine ? 1 : -1,
                        .norm = norm_of(e->n_slots[p->level]),
                        .softness = (float)(1 / (2 * cost * weight))};
        float length = 0;
        for (size_t i = 0; i < c.n_slots; i++)
            length += p->features[c.slots[i]].variance;
        c.curvature = length * c.norm * c.norm + BIAS_VARIANCE + c.softness;
        if (!array_push(&p->constraints, c))
            return false;
    }
    return true;
}

/* One step on one dual variable. Returns the size of its projected gradient. */
static float descend(problem *p, constraint *c)
{
    float sums[4] = {};
    size_t i = 0;
    for (; i + 4 <= c->n_slots; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += p->features[c->slots[i + lane]].weight;
    for (; i < c->n_slots; i++)
        sums[0] += p->features[c->slots[i]].weight;
    float score = (sums[0] + sums[1] + sums[2] + sums[3]) * c->norm + (float)p->bias;
    float gradient = c->sign * score - 1 + c->softness * c->alpha;
    if (c->alpha == 0 && gradient >= 0)
        return 0;

    float alpha = fmaxf(c->alpha - gradient / c->curvature, 0);
    float step = (alpha - c->alpha) * c->sign;
    c->alpha = alpha;
    p->bias += step * BIAS_VARIANCE;
    for (i = 0; i < c->n_slots; i++) {
        feature *f = &p->features[c->slots[i]];
        f->weight += step * c->norm * f->variance;
    }
    return fabsf(gradient);
}

static bool solve(problem *p)
{
    size_t n = p->constraints.n;
    uint32_t *order = malloc((n + 1) * sizeof *order);
    if (!order)
        return false;
    for (size_t i = 0; i < n; i++)
        order[i] = (uint32_t)i;
    uint64_t random = p->held_out_fold;
    double squares = INFINITY;
    for (size_t epoch = 0; epoch < MAX_EPOCHS && squares > TOLERANCE * TOLERANCE * (double)n;
         epoch++) {
        random_shuffle(order, n, &random);
        squares = 0;
        for (size_t i = 0; i < n; i++) {
            double gradient = descend(p, &p->constraints.at[order[i]]);
            squares += gradient * gradient;
        }
    }
    free(order);
    return true;
}

bool fit_ratio(fitted_ratio *out, const example_set *set, size_t level, size_t held_out_fold,
               double cost)
{
    problem p = {.set = set,
                 .level = level,
                 .held_out_fold = held_out_fold,
                 .n_features = (size_t)set->features[level].slot_mask + 1};
    p.features = calloc(p.n_features, sizeof *p.features);
    out->weights = malloc(p.n_features * sizeof *out->weights);
    bool ok =
        p.features && out->weights && set_scales(&p) && set_constraints(&p, cost) && solve(&p);
    for (size_t f = 0; ok && f < p.n_features; f++)
        out->weights[f] = p.features[f].weight;
    out->bias = p.bias;
    free(p.features);
    free(p.constraints.at);
    return ok;
}

double ratio_score(const fitted_ratio *ratio, const example *e, size_t level)
{
    const uint32_t *slots = example_slots(e, level);
    double sum = 0;
    for (size_t i = 0; i < e->n_slots[level]; i++)
        sum += ratio->weights[slots[i]];
    return sum * norm_of(e->n_slots[level]) + ratio->bias;
}
