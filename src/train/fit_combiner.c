#include "train/fit_combiner.h"

#include <math.h>

#include "detect/combiner.h"

#define MAX_SWEEPS 500
#define TOLERANCE 1e-4

/* Levels that look redundant on the training set are what transfers to other writing, so each
 * weight is drawn toward the mean of them all. */
#define PULL_TO_MEAN 0.01

typedef struct {
    const level_scores *rows;
    size_t n, n_levels, n_alike;
    double totals[2]; /* Each class's weight. */
    double targets[2];
} problem;

#define MAX_UNKNOWNS (MAX_LEVELS + 1)

/* The loss near a point, to second order. The last unknown is the intercept. */
typedef struct {
    double gradient[MAX_UNKNOWNS], hessian[MAX_UNKNOWNS][MAX_UNKNOWNS];
} quadratic;

static quadratic expand(const problem *p, const double *point)
{
    quadratic q = {.gradient = {}};
    size_t k = p->n_levels;
    for (const level_scores *row = p->rows; row < p->rows + p->n; row++) {
        double x[MAX_UNKNOWNS], log_odds = 0;
        for (size_t i = 0; i <= k; i++) {
            x[i] = i < k ? row->scores[i] : 1;
            log_odds += point[i] * x[i];
        }
        double probability = 1 / (1 + exp(-log_odds));
        double weight = row->weight / (2 * p->totals[row->machine]);
        for (size_t i = 0; i <= k; i++) {
            q.gradient[i] += weight * (probability - p->targets[row->machine]) * x[i];
            for (size_t j = 0; j <= k; j++)
                q.hessian[i][j] += weight * probability * (1 - probability) * x[i] * x[j];
        }
    }
    for (size_t i = 0; i < p->n_alike; i++) {
        for (size_t j = 0; j < p->n_alike; j++) {
            double penalty = PULL_TO_MEAN * ((i == j) - 1 / (double)p->n_alike);
            q.gradient[i] += penalty * point[j];
            q.hessian[i][j] += penalty;
        }
    }
    return q;
}

/* Moves to the least of the quadratic where no weight is negative, and returns how far that was. */
static double newton_step(double *point, quadratic q, size_t n_levels)
{
    double moved[MAX_UNKNOWNS] = {}, distance = 0;
    for (size_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        for (size_t i = 0; i <= n_levels; i++) {
            double step = -q.gradient[i] / (q.hessian[i][i] + 1e-6);
            step = i < n_levels ? fmax(step, -point[i] - moved[i]) : step;
            moved[i] += step;
            for (size_t j = 0; j <= n_levels; j++)
                q.gradient[j] += q.hessian[j][i] * step;
        }
    }
    for (size_t i = 0; i <= n_levels; i++)
        distance = fmax(distance, fabs(moved[i]));
    /* A long step leaves the region where the quadratic holds. */
    for (size_t i = 0; i <= n_levels; i++)
        point[i] += moved[i] / fmax(distance, 1);
    return distance;
}

level_weights fit_level_weights(const level_scores *rows, size_t n, size_t n_levels, size_t n_alike)
{
    problem p = {.rows = rows, .n = n, .n_levels = n_levels, .n_alike = n_alike};
    double counts[2] = {0, 0};
    for (size_t i = 0; i < n; i++) {
        p.totals[rows[i].machine] += rows[i].weight;
        counts[rows[i].machine]++;
    }
    /* Platt's soft targets keep the weights finite where the classes separate perfectly. */
    p.targets[0] = 1 / (counts[0] + 2);
    p.targets[1] = 1 - 1 / (counts[1] + 2);

    double point[MAX_UNKNOWNS] = {};
    for (size_t step = 0; step < 100; step++)
        if (newton_step(point, expand(&p, point), n_levels) < TOLERANCE)
            break;
    level_weights fitted = {.intercept = point[n_levels]};
    for (size_t i = 0; i < n_levels; i++)
        fitted.weights[i] = point[i];
    return fitted;
}

void add_linear_combiner(model_writer *writer, const level_line *line)
{
    model_writer_add_text(writer, "combiner", "kind", linear_combiner.name);
    model_writer_add(writer, "combiner", "weights", SECTION_F64, line->weights, line->n);
    model_writer_add(writer, "combiner", "offsets", SECTION_F64, line->offsets, line->n);
}
