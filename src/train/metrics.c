#include "train/metrics.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/random.h"

#define Z_95 1.959963984540054

/* Large sets get fewer resamples: their intervals are narrow, and each pass costs more. */
#define MOST_RESAMPLES 1000
#define LEAST_RESAMPLES 200
#define RESAMPLING_BUDGET 20000000

const double caught_rates[N_CAUGHT_RATES] = {0.05, 0.01, 0.001};

static int by_falling_score(const void *a, const void *b)
{
    return compare_doubles(&((const outcome *)b)->score, &((const outcome *)a)->score);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* Texts by class: 0 is human and 1 machine. */
typedef struct {
    double ranked[2], own[2], flagged[2], not_assessed;
} totals;

/* `copies` says how many times each group is in the sample; null for once each. */
static totals count(const outcome *outcomes, const uint32_t *copies, size_t n)
{
    uint64_t counts[2][2][HLD_MACHINE + 1] = {};
    for (const outcome *o = outcomes; o < outcomes + n; o++)
        counts[o->borrowed][o->machine][o->verdict] += copies ? copies[o->group] : 1;
    totals t = {.not_assessed = 0};
    for (size_t machine = 0; machine < 2; machine++) {
        const uint64_t *own = counts[0][machine];
        for (size_t verdict = 0; verdict <= HLD_MACHINE; verdict++) {
            t.own[machine] += (double)own[verdict];
            t.ranked[machine] += (double)(own[verdict] + counts[1][machine][verdict]);
        }
        t.flagged[machine] = (double)(own[HLD_MIXED] + own[HLD_MACHINE]);
        t.not_assessed += (double)own[HLD_CANNOT_ASSESS];
    }
    return t;
}

/* Walks down the ROC curve. Tied scores make one step, since no threshold can part them. */
static void rank(double *values, const outcome *sorted, const uint32_t *copies, size_t n,
                 const totals *t)
{
    const double humans = t->ranked[0], machines = t->ranked[1];
    double area = 0, caught[N_CAUGHT_RATES] = {}, best_f1 = 0, false_flags = 0, true_flags = 0;
    for (size_t i = 0; i < n;) {
        uint64_t tied = 0, tied_machines = 0;
        for (double score = sorted[i].score; i < n && sorted[i].score == score; i++) {
            uint64_t weight = copies ? copies[sorted[i].group] : 1;
            tied += weight;
            tied_machines += weight * sorted[i].machine;
        }
        area += (double)(tied - tied_machines) * (true_flags + (double)tied_machines / 2);
        false_flags += (double)(tied - tied_machines);
        true_flags += (double)tied_machines;
        for (size_t k = 0; k < N_CAUGHT_RATES && false_flags <= caught_rates[k] * humans + 1e-9;
             k++)
            caught[k] = true_flags;
        if (2 * true_flags > best_f1 * (true_flags + false_flags + machines))
            best_f1 = 2 * true_flags / (true_flags + false_flags + machines);
    }
    bool both = humans > 0 && machines > 0;
    values[METRIC_AUROC] = ratio(area, humans * machines);
    for (size_t k = 0; k < N_CAUGHT_RATES; k++)
        values[METRIC_CAUGHT + k] = both ? caught[k] / machines : NAN;
    values[METRIC_BEST_F1] = both && t->own[0] > 0 && t->own[1] > 0 ? best_f1 : NAN;
}

/* values: [N_METRICS] */
static totals compute(double *values, const outcome *sorted, const uint32_t *copies, size_t n)
{
    totals t = count(sorted, copies, n);
    double all = t.own[0] + t.own[1], flags = t.flagged[0] + t.flagged[1];
    rank(values, sorted, copies, n, &t);
    values[METRIC_F1] = t.own[1] > 0 ? 2 * t.flagged[1] / (flags + t.own[1]) : NAN;
    values[METRIC_ACCURACY] = ratio(t.flagged[1] + t.own[0] - t.flagged[0], all);
    values[METRIC_MACHINE_FLAGGED] = ratio(t.flagged[1], t.own[1]);
    values[METRIC_HUMAN_FLAGGED] = ratio(t.flagged[0], t.own[0]);
    values[METRIC_NOT_ASSESSED] = ratio(t.not_assessed, all);
    return t;
}

double auroc(outcome *outcomes, size_t n)
{
    double values[N_METRICS];
    qsort(outcomes, n, sizeof *outcomes, by_falling_score);
    compute(values, outcomes, nullptr, n);
    return values[METRIC_AUROC];
}

/* Numbers from 0 the groups that occur, and returns how many there are. numbers: zeroed */
static size_t renumber_groups(outcome *outcomes, uint32_t *numbers, size_t n)
{
    uint32_t n_groups = 0;
    for (outcome *o = outcomes; o < outcomes + n; o++) {
        if (numbers[o->group] == 0)
            numbers[o->group] = ++n_groups;
        o->group = numbers[o->group] - 1;
    }
    return n_groups;
}

/* The middle 95% of the resamples where the metric is defined. values: [n] */
static void take_percentiles(estimate *e, double *values, size_t n)
{
    size_t n_defined = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(values[i]))
            values[n_defined++] = values[i];
    e->low = e->high = e->value;
    if (n_defined == 0 || isnan(e->value))
        return;
    qsort(values, n_defined, sizeof *values, compare_doubles);
    size_t tail = n_defined / 40;
    e->low = fmin(e->value, values[tail]);
    e->high = fmax(e->value, values[n_defined - 1 - tail]);
}

/* Resampling 0 errors in n texts gives 0 every time, so a share also gets Wilson's interval. */
static void widen(estimate *e, double n)
{
    if (isnan(e->value))
        return;
    double p = e->value, z2 = Z_95 * Z_95;
    double centre = (p + z2 / (2 * n)) / (1 + z2 / n);
    double reach = Z_95 * sqrt(p * (1 - p) / n + z2 / (4 * n * n)) / (1 + z2 / n);
    e->low = fmax(fmin(e->low, centre - reach), 0);
    e->high = fmin(fmax(e->high, centre + reach), 1);
}

static void widen_shares(measures *m)
{
    double humans = (double)m->n_human, machines = (double)m->n_machine;
    for (size_t k = 0; k < N_CAUGHT_RATES; k++)
        widen(&m->at[METRIC_CAUGHT + k], (double)m->n_ranked_machine);
    widen(&m->at[METRIC_ACCURACY], humans + machines);
    widen(&m->at[METRIC_MACHINE_FLAGGED], machines);
    widen(&m->at[METRIC_HUMAN_FLAGGED], humans);
    widen(&m->at[METRIC_NOT_ASSESSED], humans + machines);
    /* So does any other figure that no resample moved, as if measured on the smaller class. */
    for (size_t id = 0; id < N_METRICS; id++)
        if (m->at[id].low == m->at[id].high)
            widen(&m->at[id], (double)MAX(MIN(m->n_ranked_human, m->n_ranked_machine), 1));
}

bool measure(measures *out, outcome *outcomes, size_t n, size_t n_groups)
{
    size_t n_resamples = MAX(MIN(RESAMPLING_BUDGET / (n + 1), MOST_RESAMPLES), LEAST_RESAMPLES);
    uint32_t *copies = calloc(n_groups + 1, sizeof *copies);
    double *resampled = malloc(N_METRICS * n_resamples * sizeof *resampled);
    bool allocated = copies && resampled;
    if (!allocated)
        goto done;

    double values[N_METRICS];
    qsort(outcomes, n, sizeof *outcomes, by_falling_score);
    n_groups = renumber_groups(outcomes, copies, n);
    totals t = compute(values, outcomes, nullptr, n);
    *out = (measures){.n_human = (size_t)t.own[0],
                      .n_machine = (size_t)t.own[1],
                      .n_ranked_human = (size_t)t.ranked[0],
                      .n_ranked_machine = (size_t)t.ranked[1]};
    for (size_t id = 0; id < N_METRICS; id++)
        out->at[id].value = values[id];

    uint64_t random = 0;
    for (size_t i = 0; i < n_resamples; i++) {
        memset(copies, 0, n_groups * sizeof *copies);
        for (size_t draw = 0; draw < n_groups; draw++)
            copies[random_below(&random, n_groups)]++;
        compute(values, outcomes, copies, n);
        for (size_t id = 0; id < N_METRICS; id++)
            resampled[id * n_resamples + i] = values[id];
    }
    for (size_t id = 0; id < N_METRICS; id++)
        take_percentiles(&out->at[id], resampled + id * n_resamples, n_resamples);
    widen_shares(out);
done:
    free(copies);
    free(resampled);
    return allocated;
}
