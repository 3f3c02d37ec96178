#include "pretrained/training/zero_shot.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "levels/statistics.h"
#include "pretrained/training/measurements.h"
#include "pretrained/training/parts.h"
#include "train/folds.h"

/* For a standard deviation. A statistic that tells nothing of the labels still ranks texts. */
#define LEAST_WEIGHT 1e-6

/* GLTR counts the subwords in four bands of rank, which three shares determine. */
static hld_status choose_levels(training *t, hld_error *err)
{
    const char *method = t->job->options->method, *names[MAX_LEVELS] = {method};
    for (unsigned i = 0; strcmp(method, "gltr") == 0 && i < 3; i++)
        names[i] = statistic_name(STATISTIC_TOP_10 + i);
    TRY(level_list_parse(&t->levels, t->job->options->levels, names, err));
    add_level_names(&t->writer, &t->levels);
    for (size_t i = 0; i < t->levels.n; i++)
        model_writer_add_text(&t->writer, t->levels.names[i], "kind", statistic_level.name);
    return HLD_OK;
}

/* Makes one level's scores standard ones that rise toward the machine's. Returns their factor. */
static double standardise(double *mean, const measurements *m, size_t level)
{
    double n = (double)m->n_texts, variance = 0, toward_machine = 0;
    level_scores *end = m->rows + m->n_texts;
    *mean = 0;
    for (const level_scores *row = m->rows; row < end; row++)
        *mean += row->scores[level] / n;
    for (const level_scores *row = m->rows; row < end; row++) {
        variance += pow(row->scores[level] - *mean, 2) / n;
        toward_machine += row->machine * (row->scores[level] - *mean);
    }
    double factor = copysign(1 / fmax(sqrt(variance), 1e-6), toward_machine);
    for (level_scores *row = m->rows; row < end; row++)
        row->scores[level] = (row->scores[level] - *mean) * factor;
    return factor;
}

static hld_status build(training *t, corpus *c, measurements *m, hld_error *err)
{
    TRY(choose_levels(t, err));
    TRY(add_lm_part(t, err));
    if (strcmp(t->job->options->method, statistic_name(STATISTIC_BINOCULARS)) == 0)
        TRY(add_observer_part(t, err));
    TRY(open_with_annotators(t, " lm", err));
    TRY(corpus_read(c, t, err));
    TRY(check_classes(&c->texts, err));
    TRY(measure_fold(m, t, c, 0, err));

    size_t n = t->levels.n;
    double weights[MAX_LEVELS] = {}, offsets[MAX_LEVELS] = {}, means[MAX_LEVELS] = {};
    for (size_t level = 0; level < n; level++)
        weights[level] = standardise(&means[level], m, level);
    const level_weights fitted = fit_level_weights(m->rows, m->n_texts, n);
    for (size_t level = 0; level < n; level++) {
        weights[level] *= fmax(fitted.weights[level], LEAST_WEIGHT);
        offsets[level] = fitted.intercept / (double)n - weights[level] * means[level];
    }
    TRY(add_line(t, c, m, weights, offsets, err));
    buffer_printf(&t->summary.words, "them, where the machine's have the %s %s",
                  weights[0] > 0 ? "higher" : "lower", t->levels.names[0]);
    return HLD_OK;
}

hld_status train_zero_shot(training *t, hld_error *err)
{
    corpus c = {};
    measurements m = {};
    hld_status status = build(t, &c, &m, err);
    measurements_free(&m);
    corpus_free(&c);
    return status;
}
