#include "train/perceptron.h"

#include <math.h>

#include "base/array.h"
#include "base/random.h"

#define EPOCHS 6

/* The right label must lead by this much for each feature. The teacher is noisy, and a margin
 * helps. */
#define MARGIN 2

/* The kernel's sums have 8 bits. At this many steps an update, rounding is finer than the margin
 * and two labels seldom both reach the limit. */
#define STEPS_PER_UPDATE 1.5

typedef struct {
    int32_t *weights; /* [n_rows][ROW_WIDTH] */
    int64_t *lags;    /* The same shape: each update times the step that made it. */
    int64_t step;
} perceptron;

static void learn(perceptron *p, const perceptron_problem *problem, size_t example)
{
    const uint32_t *rows = problem->rows + example * problem->n_features;
    int32_t sums[ROW_WIDTH] = {};
    for (size_t f = 0; f < problem->n_features; f++)
        for (size_t label = 0; label < ROW_WIDTH; label++)
            sums[label] += p->weights[(size_t)rows[f] * ROW_WIDTH + label];

    size_t right = problem->labels[example], rival = right;
    sums[right] -= MARGIN * (int32_t)problem->n_features;
    for (size_t label = 0; label < problem->n_labels; label++)
        rival = sums[label] > sums[rival] ? label : rival;
    p->step++;
    for (size_t f = 0; rival != right && f < problem->n_features; f++) {
        size_t row = (size_t)rows[f] * ROW_WIDTH;
        p->weights[row + right]++;
        p->weights[row + rival]--;
        p->lags[row + right] += p->step;
        p->lags[row + rival] -= p->step;
    }
}

static void quantise(int8_t *table, const perceptron *p, const perceptron_problem *problem)
{
    for (size_t i = 0; i < problem->n_rows * ROW_WIDTH; i++) {
        double average = p->weights[i] - (double)p->lags[i] / (double)p->step;
        double scaled = fmin(fmax(average * STEPS_PER_UPDATE, -INT8_MAX), INT8_MAX);
        /* A column without a label can never have the greatest sum. */
        table[i] = (int8_t)(i % ROW_WIDTH < problem->n_labels ? lround(scaled) : INT8_MIN);
    }
}

bool perceptron_fit(int8_t *table, const perceptron_problem *problem)
{
    size_t n_weights = problem->n_rows * ROW_WIDTH, n = problem->n_examples;
    perceptron p = {.weights = calloc(n_weights, sizeof *p.weights),
                    .lags = calloc(n_weights, sizeof *p.lags)};
    uint32_t *order = malloc(n * sizeof *order);
    bool allocated = p.weights && p.lags && order;
    if (allocated) {
        uint64_t random = 0;
        for (size_t i = 0; i < n; i++)
            order[i] = (uint32_t)i;
        for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
            random_shuffle(order, n, &random);
            for (size_t i = 0; i < n; i++) {
                __builtin_prefetch(problem->rows + order[MIN(i + 8, n - 1)] * problem->n_features);
                learn(&p, problem, order[i]);
            }
        }
        quantise(table, &p, problem);
    }
    free(p.weights);
    free(p.lags);
    free(order);
    return allocated;
}
