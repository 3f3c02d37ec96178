#include "pretrained/deep/joining.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "detect/calibration.h"
#include "pretrained/deep/estimates.h"
#include "train/fit_calibration.h"

/* The columns of a row, once the quick levels are one. Any of a language model's follow. */
enum {
    QUICK,
    ENCODER
};

/* The quick levels are in doubt between the scores that these shares of human pieces pass. */
#define DOUBT_FROM_RATE_INDEX 3 /* 0.1 */
#define DOUBT_TO_RATE_INDEX 12  /* 0.00056 */

/* The finished quick levels have seen these texts, so their scores come from the folds. */
static void merge_quick_levels(measurements *m, const quick_scores *quick, size_t n_quick)
{
    for (level_scores *row = m->rows; row < m->rows + m->n_texts + m->n_pieces; row++) {
        memmove(row->scores + ENCODER, row->scores + n_quick,
                (MAX_LEVELS - n_quick) * sizeof *row->scores);
        row->scores[QUICK] = 0;
    }
    for (size_t i = 0, first = 0, text = 0; i < m->n_pieces; i++) {
        if (i > 0 && m->pieces[i].text != m->pieces[i - 1].text)
            first = i, text++;
        double score = pieces_of(quick, m->pieces[i].text)[i - first].score;
        m->rows[m->n_texts + i].scores[QUICK] = score;
        m->rows[text].scores[QUICK] += m->pieces[i].share * score;
    }
}

/* Both log-odds are near 0 where they cannot tell, so their levels share the offset equally. */
static void add_combiner(model_writer *writer, const level_line *joint, const level_line *quick)
{
    level_line all = {.n = quick->n + joint->n - 1};
    double shared = (joint->offsets[QUICK] + joint->offsets[ENCODER]) / (double)(quick->n + 1);
    for (size_t level = 0; level < quick->n; level++) {
        all.weights[level] = joint->weights[QUICK] * quick->weights[level];
        all.offsets[level] = joint->weights[QUICK] * quick->offsets[level] + shared;
    }
    for (size_t column = ENCODER, level = quick->n; column < joint->n; column++, level++) {
        all.weights[level] = joint->weights[column];
        all.offsets[level] = column == ENCODER ? shared : joint->offsets[column];
    }
    add_linear_combiner(writer, &all);
}

static hld_status find_doubt(doubt *out, const fast_fit *quick, const text_set *texts,
                             hld_error *err)
{
    double thresholds[N_RATES], *scores = malloc(quick->n_pieces * sizeof *scores);
    if (!scores)
        return fail_memory(err);
    size_t n = 0;
    for (const text_piece *p = quick->pieces; p < quick->pieces + quick->n_pieces; p++)
        if (!texts->at[p->text].machine && !p->excerpt)
            scores[n++] = p->score;
    qsort(scores, n, sizeof *scores, compare_doubles);
    find_thresholds(thresholds, scores, n);
    free(scores);
    *out = (doubt){thresholds[DOUBT_FROM_RATE_INDEX], thresholds[DOUBT_TO_RATE_INDEX]};
    return HLD_OK;
}

/* The quick levels' line, on the scale of the whole model's scores. */
static void add_cascade(model_writer *writer, const level_line *quick, trend to_whole, doubt d)
{
    level_line l = *quick;
    for (size_t level = 0; level < l.n; level++) {
        l.weights[level] *= to_whole.slope;
        l.offsets[level] = to_whole.slope * l.offsets[level] + to_whole.offset / (double)l.n;
    }
    const double bounds[] = {along(to_whole, d.low), along(to_whole, d.high)};
    model_writer_add_number(writer, CASCADE_PART, "levels", (double)l.n);
    model_writer_add(writer, CASCADE_PART, "weights", SECTION_F64, l.weights, l.n);
    model_writer_add(writer, CASCADE_PART, "offsets", SECTION_F64, l.offsets, l.n);
    model_writer_add(writer, CASCADE_PART, "doubt", SECTION_F64, bounds, COUNT_OF(bounds));
}

static hld_status add_side_calibration(model_writer *writer, const calibration_parts *parts,
                                       const text_set *texts, const text_piece *pieces, size_t n,
                                       hld_error *err)
{
    held_out_summary unused = {};
    hld_status status = fit_to_held_out(&unused, writer, parts, texts, pieces, n, err);
    buffer_free(&unused.words);
    return status;
}

/* Of the whole model, of the cascade, and of the quick levels. pieces: room for either list */
static hld_status add_calibrations(training *t, text_piece *pieces, const text_set *texts,
                                   const piece_list *scored, const fast_fit *quick, trend to_whole,
                                   doubt d, hld_error *err)
{
    for (size_t i = 0; i < scored->n; i++)
        pieces[i] = scored->at[i].piece;
    TRY(fit_to_held_out(&t->summary, &t->writer, &main_calibration, texts, pieces, scored->n, err));
    for (size_t i = 0; i < scored->n; i++)
        if (is_sure(d, scored->at[i].quick_score))
            pieces[i].score = along(to_whole, scored->at[i].quick_score);
    TRY(add_side_calibration(&t->writer, &cascade_calibration, texts, pieces, scored->n, err));
    for (size_t i = 0; i < quick->n_pieces; i++) {
        pieces[i] = quick->pieces[i];
        pieces[i].score = along(to_whole, pieces[i].score);
    }
    return add_side_calibration(&t->writer, &quick_calibration, texts, pieces, quick->n_pieces,
                                err);
}

static hld_status calibrate(piece_list *scored, training *t, const text_set *texts,
                            const measurements *m, const fast_fit *quick, double quick_weight,
                            hld_error *err)
{
    doubt d;
    TRY(find_doubt(&d, quick, texts, err));
    if (!array_resize(scored, m->n_pieces))
        return fail_memory(err);
    for (size_t i = 0; i < m->n_pieces; i++)
        scored->at[i] = (twice_scored){m->pieces[i], m->rows[m->n_texts + i].scores[QUICK]};
    const trend to_whole = fit_trend(scored, texts, true, quick_weight);
    const trend of_people = fit_trend(scored, texts, false, quick_weight);
    if (!add_estimates(scored, texts, quick, false, of_people.slope) ||
        !add_estimates(scored, texts, quick, true, of_people.slope))
        return fail_memory(err);
    add_cascade(&t->writer, &quick->line, to_whole, d);
    text_piece *pieces = calloc(MAX(scored->n, quick->n_pieces) + 1, sizeof *pieces);
    hld_status status = pieces ? add_calibrations(t, pieces, texts, scored, quick, to_whole, d, err)
                               : fail_memory(err);
    free(pieces);
    return status;
}

hld_status join_levels(training *t, const corpus *c, measurements *m, const quick_scores *quick,
                       size_t n_quick, hld_error *err)
{
    merge_quick_levels(m, quick, n_quick);
    const level_line joint = fit_line(m, t->model->n_levels - n_quick + 1, ENCODER + 1);
    add_combiner(&t->writer, &joint, &quick->fit.line);
    score_pieces(m, &joint);
    piece_list scored = {};
    hld_status status = calibrate(&scored, t, &c->texts, m, &quick->fit, joint.weights[QUICK], err);
    free(scored.at);

    bool by_source = quick->fit.by_source || t->job->options->hold_out;
    buffer_printf(&t->summary.words,
                  "%zu of them from %s that the encoder never saw; weights fast %.2f", m->n_texts,
                  by_source ? "sources" : "groups", joint.weights[QUICK]);
    for (size_t column = ENCODER; column < joint.n; column++)
        buffer_printf(&t->summary.words, " %s %.2f", t->model->levels[n_quick + column - 1].name,
                      joint.weights[column]);
    return status;
}
