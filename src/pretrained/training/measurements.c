#include "pretrained/training/measurements.h"

#include <math.h>

#include "base/error.h"
#include "detect/combining.h"
#include "train/excerpts.h"

/* For a standard deviation. A statistic that tells nothing of the labels still ranks texts. */
#define LEAST_WEIGHT 1e-6

/* A text's result is a run of these. */
typedef struct {
    text_piece piece;
    double features[MAX_LEVELS];
} measured_piece;

static void measure_pieces(buffer *out, const void *, analysis *a, training_text *text)
{
    piece_walk walk = {.analysis = a, .with_excerpts = !text->machine};
    for (passage *p; (p = next_piece(&walk)) != nullptr; text->n_pieces++) {
        measured_piece measured = {.piece = describe_piece(&walk, p)};
        measure_passage(measured.features, nullptr, a->model, p, 0);
        buffer_add(out, &measured, sizeof measured);
    }
    text->assessable = walked_text_is_assessable(&walk);
}

static void fill_rows(measurements *m, const selection *chosen, const text_set *texts)
{
    for (size_t i = 0, row = m->n_texts; i < m->n_texts; i++) {
        const training_text *text = &texts->at[chosen->numbers.at[i]];
        const measured_piece *measured = (const measured_piece *)chosen->results[i].at;
        m->rows[i] = (level_scores){.weight = text->weight, .machine = text->machine};
        m->groups[i] = text->group;
        for (size_t n = 0; n < text->n_pieces; n++, measured++, row++) {
            m->pieces[row - m->n_texts] = measured->piece;
            m->pieces[row - m->n_texts].text = chosen->numbers.at[i];
            m->groups[row] = text->group;
            for (size_t level = 0; level < MAX_LEVELS; level++) {
                m->rows[row].scores[level] = measured->features[level];
                m->rows[i].scores[level] += measured->piece.share * measured->features[level];
            }
        }
    }
}

static hld_status measure(measurements *m, selection *chosen, training *t, corpus *c,
                          hld_error *err)
{
    TRY(corpus_visit(chosen, c, t, measure_pieces, nullptr, "measuring", err));
    m->n_texts = chosen->numbers.n;
    for (size_t i = 0; i < c->texts.n; i++)
        m->n_pieces += c->texts.at[i].n_pieces;
    size_t n_rows = m->n_texts + m->n_pieces;
    m->pieces = calloc(n_rows + 1, sizeof *m->pieces);
    m->rows = calloc(n_rows + 1, sizeof *m->rows);
    m->groups = calloc(n_rows + 1, sizeof *m->groups);
    if (!m->pieces || !m->rows || !m->groups)
        return fail_memory(err);
    fill_rows(m, chosen, &c->texts);
    return HLD_OK;
}

hld_status measure_fold(measurements *m, training *t, corpus *c, uint8_t fold, hld_error *err)
{
    selection chosen = {};
    hld_status status = select_fold(&chosen, c, fold, err);
    if (status == HLD_OK)
        status = measure(m, &chosen, t, c, err);
    selection_free(&chosen);
    return status;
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

level_line fit_line(measurements *m, size_t n_levels, size_t n_log_odds)
{
    level_line line = {.n = n_levels};
    double means[MAX_LEVELS] = {};
    for (size_t level = 0; level < n_levels; level++)
        line.weights[level] = level < n_log_odds ? 1 : standardise(&means[level], m, level);
    const level_weights fitted =
        fit_level_weights(m->rows, m->n_texts, n_levels, n_log_odds ? n_log_odds : n_levels);
    for (size_t level = 0; level < n_levels; level++) {
        line.weights[level] *= fmax(fitted.weights[level], LEAST_WEIGHT);
        line.offsets[level] =
            fitted.intercept / (double)n_levels - line.weights[level] * means[level];
    }
    return line;
}

void score_pieces(const measurements *m, const level_line *line)
{
    for (size_t i = 0; i < m->n_pieces; i++)
        for (size_t level = 0; level < line->n; level++)
            m->pieces[i].score +=
                line->weights[level] * m->rows[m->n_texts + i].scores[level] + line->offsets[level];
}

hld_status add_line(training *t, const corpus *c, const measurements *m, const level_line *line,
                    hld_error *err)
{
    add_linear_combiner(&t->writer, line);
    score_pieces(m, line);
    return fit_to_held_out(&t->summary, &t->writer, &main_calibration, &c->texts, m->pieces,
                           m->n_pieces, err);
}

void measurements_free(measurements *m)
{
    free(m->pieces);
    free(m->rows);
    free(m->groups);
}
