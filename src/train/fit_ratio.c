/* Squared hinge loss with an L2 penalty, by dual coordinate descent (Hsieh et al., ICML 2008).
 *
 * A feature's value is scale[f] / sqrt(distinct features). The scale acts as a prior on how large
 * its weight may grow, and is folded into the weight, so scoring needs one table.
 *
 * The fits share most of their examples, and fetching a weight costs far more than using it. So
 * they run side by side, each in its own lane of a vector: lane k leaves fold k out. */
#include "train/fit_ratio.h"

#include <math.h>
#include <string.h>

#include "base/branchless.h"
#include "base/error.h"
#include "base/pages.h"
#include "base/random.h"
#include "train/folds.h"

#define TOLERANCE 0.02
#define MIN_PASSAGES_WITH_FEATURE 2
#define FIRST_NUMBER MIN_PASSAGES_WITH_FEATURE
#define BIAS_VARIANCE 0.1f

/* How much a feature's scale grows with its counted ratio, and the least that ratio is taken as. */
#define RATIO_POWER 0.3f
#define LEAST_RATIO 0.3f

#define N_LANES 12 /* Whole vectors of four. */
static_assert(N_FOLDS <= N_LANES);

#define LOOK_AHEAD 16

typedef struct {
    float of[N_LANES];
} lanes;

/* Two cache lines, which the processor fetches together. */
typedef struct {
    alignas(CACHE_LINE) lanes weight;
    alignas(CACHE_LINE) lanes variance; /* The square of its scale. */
} feature;

typedef struct {
    const example *example;
    lanes curvature; /* Its squared length, plus `softness`. */
    lanes softness;  /* 1 / (2 * its cost) */
    lanes alpha;
} constraint;

typedef struct {
    const example_set *set;
    size_t level, n_slots, n_features;
    uint32_t *numbers; /* [n_slots] each one's feature; below FIRST_NUMBER, how few have it */
    uint32_t *n_kept;  /* [examples.n] */
    feature *features; /* [n_features] */
    ARRAY(constraint) constraints;
    double bias[N_FOLDS];
    bool converged[N_FOLDS];
} problem;

typedef struct {
    const uint32_t *at;
    size_t n;
} feature_list;

static float norm_of(const problem *p, const example *e)
{
    return 1 / sqrtf((float)MAX(e->n_slots[p->level], 1));
}

static feature_list features_of(const problem *p, const example *e)
{
    return (feature_list){example_slots(e, p->level), p->n_kept[e - p->set->examples.at]};
}

/* The feature to ask for while at the list's i-th: most lie outside the caches. */
static const feature *ahead_of(const problem *p, feature_list list, size_t i)
{
    return &p->features[list.at[MIN(i + LOOK_AHEAD, list.n - 1)]];
}

static inline lanes add_up(const problem *p, const example *e, bool variances)
{
    const feature_list list = features_of(p, e);
    lanes sum = {};
    for (size_t i = 0; i < list.n; i++) {
        const feature *f = &p->features[list.at[i]], *ahead = ahead_of(p, list, i);
        __builtin_prefetch(variances ? &ahead->variance : &ahead->weight);
        for (size_t k = 0; k < N_LANES; k++)
            sum.of[k] += variances ? f->variance.of[k] : f->weight.of[k];
    }
    return sum;
}

/* Lists the examples that are fitted, and numbers the features that enough of them have. Those that
 * are met together thus lie together. */
static bool list_constraints(problem *p)
{
    const example *end = p->set->examples.at + p->set->examples.n;
    uint32_t *numbers = p->numbers, next = FIRST_NUMBER;
    for (const example *e = p->set->examples.at; e < end; e++) {
        if (e->piece.excerpt)
            continue;
        if (!array_push(&p->constraints, (constraint){.example = e}))
            return false;
        const uint32_t *slots = example_slots(e, p->level);
        for (size_t i = 0, n = e->n_slots[p->level]; i < n; i++) {
            uint32_t before = numbers[slots[i]], is_enough = before + 1 == FIRST_NUMBER;
            numbers[slots[i]] = pick(is_enough, next, before + (before < FIRST_NUMBER));
            next += is_enough;
        }
    }
    p->n_features = next;
    p->features = allocate_pages(p->n_features * sizeof *p->features);
    if (p->features)
        memset(p->features, 0, p->n_features * sizeof *p->features);
    return p->features;
}

static void replace_slots_by_numbers(problem *p)
{
    for (size_t index = 0; index < p->set->examples.n; index++) {
        const example *e = &p->set->examples.at[index];
        uint32_t *slots = example_slots(e, p->level), n_kept = 0;
        for (size_t i = 0, n = e->n_slots[p->level]; i < n; i++) {
            uint32_t number = slots[n_kept] = p->numbers[slots[i]];
            n_kept += number >= FIRST_NUMBER;
        }
        p->n_kept[index] = n_kept;
    }
}

/* From each fold's own count to that of all the others. */
static lanes leave_each_out(lanes own)
{
    float all = 0;
    for (size_t k = 0; k < N_FOLDS; k++)
        all += own.of[k];
    for (size_t k = 0; k < N_FOLDS; k++)
        own.of[k] = all - own.of[k];
    return own;
}

/* A feature's scale is its inverse document frequency, raised where the classes' counts differ.
 * All are then multiplied so that the typical example has length 1. Until then `weight` holds a
 * feature's counts in human passages, and `variance` those in machine ones. */
static void set_scales(problem *p)
{
    double n_passages[N_FOLDS] = {}, totals[N_FOLDS][2] = {}, squared_lengths[N_FOLDS] = {};
    for (const constraint *c = p->constraints.at; c < p->constraints.at + p->constraints.n; c++) {
        const training_text *text = text_of(p->set, c->example);
        const feature_list list = features_of(p, c->example);
        for (size_t i = 0; i < list.n; i++) {
            feature *f = &p->features[list.at[i]];
            (text->machine ? &f->variance : &f->weight)->of[text->fold]++;
        }
        for (size_t k = 0; k < N_FOLDS; k++) {
            totals[k][text->machine] += k != text->fold ? c->example->n_slots[p->level] : 0;
            n_passages[k] += k != text->fold;
        }
    }
    for (feature *f = p->features; f < p->features + p->n_features; f++) {
        const lanes human = leave_each_out(f->weight), machine = leave_each_out(f->variance);
        *f = (feature){};
        for (size_t k = 0; k < N_FOLDS; k++) {
            float count = human.of[k] + machine.of[k];
            if (count < MIN_PASSAGES_WITH_FEATURE)
                continue;
            double half = (totals[k][0] + totals[k][1]) / 2;
            float ratio = logf((float)((machine.of[k] * half / totals[k][1] + 1) /
                                       (human.of[k] * half / totals[k][0] + 1)));
            float scale = (1 + logf((float)n_passages[k] / count)) *
                          powf(LEAST_RATIO + fabsf(ratio), RATIO_POWER);
            f->variance.of[k] = scale * scale;
            squared_lengths[k] += scale * scale * count;
        }
    }
    lanes factor = {};
    for (size_t k = 0; k < N_FOLDS; k++)
        if (squared_lengths[k] > 0)
            factor.of[k] = (float)((totals[k][0] + totals[k][1]) / squared_lengths[k]);
    for (feature *f = p->features; f < p->features + p->n_features; f++)
        for (size_t k = 0; k < N_LANES; k++)
            f->variance.of[k] *= factor.of[k];
}

/* A long text counts for more than a short one, but not in proportion. */
static double importance(const example_set *set, const example *e)
{
    return text_of(set, e)->weight * sqrtf(e->piece.share);
}

/* The two classes weigh the same in all, and the typical text weighs 1. */
static void weigh_constraints(problem *p, double cost)
{
    constraint *end = p->constraints.at + p->constraints.n;
    double totals[N_FOLDS][2] = {};
    for (const constraint *c = p->constraints.at; c < end; c++) {
        const training_text *text = text_of(p->set, c->example);
        for (size_t k = 0; k < N_FOLDS; k++)
            totals[k][text->machine] += k != text->fold ? importance(p->set, c->example) : 0;
    }
    for (constraint *c = p->constraints.at; c < end; c++) {
        const lanes length = add_up(p, c->example, true);
        float norm = norm_of(p, c->example);
        for (size_t k = 0; k < N_FOLDS; k++) {
            double weight = importance(p->set, c->example) * (double)p->set->texts.n /
                            (2 * totals[k][text_of(p->set, c->example)->machine]);
            c->softness.of[k] = (float)(1 / (2 * cost * weight));
            c->curvature.of[k] = length.of[k] * norm * norm + BIAS_VARIANCE + c->softness.of[k];
        }
    }
}

/* One step on one dual variable of each fit. Adds the squares of their projected gradients. */
static void descend(double squares[N_FOLDS], problem *p, constraint *c)
{
    const training_text *text = text_of(p->set, c->example);
    const float sign = text->machine ? 1 : -1, norm = norm_of(p, c->example);
    const lanes sums = add_up(p, c->example, false);
    lanes steps = {};
    bool any = false;
    for (size_t k = 0; k < N_FOLDS; k++) {
        float score = sums.of[k] * norm + (float)p->bias[k], before = c->alpha.of[k];
        float gradient = sign * score - 1 + c->softness.of[k] * before;
        if (k == text->fold || p->converged[k] || (before == 0 && gradient >= 0))
            continue;
        c->alpha.of[k] = fmaxf(before - gradient / c->curvature.of[k], 0);
        float step = (c->alpha.of[k] - before) * sign;
        p->bias[k] += step * BIAS_VARIANCE;
        steps.of[k] = step * norm;
        squares[k] += gradient * gradient;
        any = true;
    }
    const feature_list list = features_of(p, c->example);
    for (size_t i = 0; any && i < list.n; i++) {
        __builtin_prefetch(&ahead_of(p, list, i)->variance);
        feature *f = &p->features[list.at[i]];
        for (size_t k = 0; k < N_LANES; k++)
            f->weight.of[k] += steps.of[k] * f->variance.of[k];
    }
}

/* Whether every fit has converged. order: [constraints.n] */
static bool run_epoch(problem *p, const uint32_t *order)
{
    double squares[N_FOLDS] = {}, n_fitted[N_FOLDS] = {};
    for (size_t i = 0; i < p->constraints.n; i++) {
        constraint *c = &p->constraints.at[order[i]];
        descend(squares, p, c);
        for (size_t k = 0; k < N_FOLDS; k++)
            n_fitted[k] += k != text_of(p->set, c->example)->fold;
    }
    bool all = true;
    for (size_t k = 0; k < N_FOLDS; k++)
        all &= p->converged[k] = squares[k] <= TOLERANCE * TOLERANCE * n_fitted[k];
    return all;
}

static hld_status solve(problem *p, const ratio_task *task, hld_error *err)
{
    size_t n = p->constraints.n;
    uint32_t *order = malloc((n + 1) * sizeof *order);
    if (!order)
        return fail_memory(err);
    for (size_t i = 0; i < n; i++)
        order[i] = (uint32_t)i;
    uint64_t random = 0;
    hld_status status = HLD_OK;
    for (size_t left = MAX_EPOCHS, done; status == HLD_OK && left > 0; left -= done) {
        random_shuffle(order, n, &random);
        done = run_epoch(p, order) ? left : 1;
        status = task->advance(task->context, done, err);
    }
    free(order);
    return status;
}

static void collect(fitted_ratio *out, problem *p)
{
    for (size_t i = 0; i < p->set->examples.n; i++) {
        const example *e = &p->set->examples.at[i];
        size_t fold = text_of(p->set, e)->fold;
        out->held_out[i] = add_up(p, e, false).of[fold] * norm_of(p, e) + p->bias[fold];
    }
    for (size_t slot = 0; slot < p->n_slots; slot++)
        for (size_t k = 0; p->numbers[slot] >= FIRST_NUMBER && k < N_FOLDS; k++)
            out->weights[slot] += p->features[p->numbers[slot]].weight.of[k] / N_FOLDS;
    for (size_t k = 0; k < N_FOLDS; k++)
        out->bias += p->bias[k] / N_FOLDS;
}

hld_status fit_ratio(fitted_ratio *out, const ratio_task *task, hld_error *err)
{
    problem p = {.set = task->set,
                 .level = task->level,
                 .n_slots = (size_t)task->set->features[task->level].slot_mask + 1};
    p.numbers = calloc(p.n_slots, sizeof *p.numbers);
    p.n_kept = calloc(p.set->examples.n, sizeof *p.n_kept);
    *out = (fitted_ratio){.weights = calloc(p.n_slots, sizeof *out->weights),
                          .held_out = calloc(p.set->examples.n, sizeof *out->held_out)};
    hld_status status =
        p.numbers && p.n_kept && out->weights && out->held_out && list_constraints(&p)
            ? HLD_OK
            : fail_memory(err);
    if (status == HLD_OK) {
        replace_slots_by_numbers(&p);
        set_scales(&p);
        weigh_constraints(&p, task->cost);
        status = solve(&p, task, err);
    }
    if (status == HLD_OK)
        collect(out, &p);
    free(p.numbers);
    free(p.n_kept);
    free(p.features);
    free(p.constraints.at);
    return status;
}
