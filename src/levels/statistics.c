/* Each statistic is a function of the means of a few terms over the subwords. So a subword's
 * evidence is found in one way for all: by moving the means a little toward its own terms. */
#include "levels/statistics.h"

#include <math.h>
#include <string.h>

#define NUDGE 1e-6

/* Keeps a ratio finite for a text that the model is sure of. */
#define LEAST_DIVISOR 1e-3

enum {
    LOG_P,
    LOG_P_SQUARED,
    LOG_RANK,
    LOG_RANK_SQUARED,
    ENTROPY,
    VARIANCE,
    CROSS_ENTROPY,
    TOP_1,
    N_TERMS = TOP_1 + 4
};

typedef struct {
    double of[N_TERMS];
} terms;

const char *statistic_name(statistic_id id)
{
    static const char *const names[N_STATISTICS] = {"log-probability", "log-probability-var",
                                                    "log-rank",        "log-rank-var",
                                                    "entropy",         "top-1",
                                                    "top-10",          "top-100",
                                                    "top-1000",        "lrr",
                                                    "fast-detectgpt",  "binoculars"};
    return names[id];
}

static terms terms_of(const prediction *p)
{
    double log_p = p->log_probability, log_rank = log(p->rank);
    return (terms){{log_p, log_p * log_p, log_rank, log_rank * log_rank, p->entropy, p->variance,
                    p->cross_entropy, p->rank <= 1, p->rank <= 10, p->rank <= 100,
                    p->rank <= 1000}};
}

static double from_means(statistic_id id, const double *mean, double n)
{
    switch (id) {
    case STATISTIC_LOG_PROBABILITY:
        return mean[LOG_P];
    case STATISTIC_LOG_PROBABILITY_VARIANCE:
        return mean[LOG_P_SQUARED] - mean[LOG_P] * mean[LOG_P];
    case STATISTIC_LOG_RANK:
        return mean[LOG_RANK];
    case STATISTIC_LOG_RANK_VARIANCE:
        return mean[LOG_RANK_SQUARED] - mean[LOG_RANK] * mean[LOG_RANK];
    case STATISTIC_ENTROPY:
        return mean[ENTROPY];
    case STATISTIC_LRR: /* Su et al. 2023 */
        return -mean[LOG_P] / fmax(mean[LOG_RANK], LEAST_DIVISOR);
    case STATISTIC_FAST_DETECTGPT: /* Bao et al. 2024, in closed form */
        return (mean[LOG_P] + mean[ENTROPY]) * sqrt(n / fmax(mean[VARIANCE], LEAST_DIVISOR));
    case STATISTIC_BINOCULARS: /* Hans et al. 2024 */
        return -mean[LOG_P] / fmax(mean[CROSS_ENTROPY], LEAST_DIVISOR);
    default:
        return mean[TOP_1 + id - STATISTIC_TOP_1];
    }
}

double measure_statistic(double *evidence, double weight, statistic_id id,
                         const prediction_list *list)
{
    double n = (double)list->n, mean[N_TERMS] = {};
    for (size_t i = 0; i < list->n; i++) {
        terms own = terms_of(&list->at[i]);
        for (size_t k = 0; k < N_TERMS; k++)
            mean[k] += own.of[k] / n;
    }
    double value = from_means(id, mean, n);
    for (size_t i = 0; evidence && i < list->n; i++) {
        terms moved = terms_of(&list->at[i]);
        for (size_t k = 0; k < N_TERMS; k++)
            moved.of[k] = mean[k] + NUDGE * (moved.of[k] - mean[k]);
        evidence[list->tokens[i]] += weight * (from_means(id, moved.of, n) - value) / (NUDGE * n);
    }
    return value;
}

static hld_status open_statistic(void *state, const model_file *file, const char *part,
                                 const kernel_set *, hld_error *err)
{
    statistic_id *id = state;
    while (*id < N_STATISTICS && strcmp(part, statistic_name(*id)) != 0)
        ++*id;
    return *id < N_STATISTICS ? HLD_OK : fail_damaged(err, file, part, "kind");
}

static double score_statistic(const void *state, double *evidence, passage *p)
{
    if (evidence)
        memset(evidence, 0, p->n * sizeof *evidence);
    double value = measure_statistic(evidence, 1, *(const statistic_id *)state, &p->predictions);
    if (evidence)
        level_evidence_to(evidence, p->n, value);
    return value;
}

const level_kind statistic_level = {.name = "statistic",
                                    .state_size = sizeof(statistic_id),
                                    .open = open_statistic,
                                    .score = score_statistic};
