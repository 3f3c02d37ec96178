#include "pretrained/training/measurements.h"

#include "base/error.h"
#include "train/excerpts.h"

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

hld_status add_line(training *t, const corpus *c, const measurements *m, const double *weights,
                    const double *offsets, hld_error *err)
{
    size_t n_levels = t->model->n_levels;
    model_writer_add_text(&t->writer, "combiner", "kind", linear_combiner.name);
    model_writer_add(&t->writer, "combiner", "weights", SECTION_F64, weights, n_levels);
    model_writer_add(&t->writer, "combiner", "offsets", SECTION_F64, offsets, n_levels);
    for (size_t i = 0; i < m->n_pieces; i++)
        for (size_t level = 0; level < n_levels; level++)
            m->pieces[i].score +=
                weights[level] * m->rows[m->n_texts + i].scores[level] + offsets[level];
    return fit_to_held_out(&t->summary, &t->writer, &c->texts, m->pieces, m->n_pieces, err);
}

void measurements_free(measurements *m)
{
    free(m->pieces);
    free(m->rows);
    free(m->groups);
}
