/* The second half of the texts: their features fit the trees, and the trees' out-of-fold scores of
 * their passages and excerpts set the thresholds. */
#include "base/error.h"
#include "pretrained/boosting/fit_trees.h"
#include "pretrained/published/published.h"
#include "train/excerpts.h"

/* A text's result is a run of these. */
typedef struct {
    text_piece piece;
    double features[MAX_LEVELS];
} measured_piece;

/* The trees' rows are the texts, and then the pieces. */
typedef struct {
    selection chosen;
    size_t n_pieces;
    text_piece *pieces;
    level_scores *rows;
    uint64_t *groups;
    double *scores;
} classifying;

static void measure_pieces(buffer *out, const training *t, analysis *a, training_text *text)
{
    piece_walk walk = {.analysis = a, .with_excerpts = !text->machine};
    for (passage *p; (p = next_piece(&walk)) != nullptr; text->n_pieces++) {
        measured_piece measured = {.piece = describe_piece(&walk, p)};
        measure_passage(measured.features, nullptr, t->model, p, 0);
        buffer_add(out, &measured, sizeof measured);
    }
    text->assessable = walked_text_is_assessable(&walk);
}

static void fill_rows(classifying *x, const text_set *texts)
{
    size_t n_texts = x->chosen.numbers.n, row = n_texts;
    for (size_t i = 0; i < n_texts; i++) {
        const training_text *text = &texts->at[x->chosen.numbers.at[i]];
        const measured_piece *measured = (const measured_piece *)x->chosen.results[i].at;
        x->rows[i] = (level_scores){.weight = text->weight, .machine = text->machine};
        x->groups[i] = text->group;
        for (size_t n = 0; n < text->n_pieces; n++, measured++, row++) {
            x->pieces[row - n_texts] = measured->piece;
            x->pieces[row - n_texts].text = x->chosen.numbers.at[i];
            x->groups[row] = text->group;
            for (size_t level = 0; level < MAX_LEVELS; level++) {
                x->rows[row].scores[level] = measured->features[level];
                x->rows[i].scores[level] += measured->piece.share * measured->features[level];
            }
        }
    }
}

static hld_status build(classifying *x, training *t, corpus *c, hld_error *err)
{
    for (uint32_t i = 0; i < c->texts.n; i++)
        if (c->texts.at[i].fold == CLASSIFIER_HALF && !array_push(&x->chosen.numbers, i))
            return fail_memory(err);
    TRY(corpus_visit(&x->chosen, c, t, measure_pieces, "measuring", err));
    for (size_t i = 0; i < c->texts.n; i++)
        x->n_pieces += c->texts.at[i].n_pieces;

    size_t n_texts = x->chosen.numbers.n, n_rows = n_texts + x->n_pieces;
    x->pieces = calloc(n_rows, sizeof *x->pieces);
    x->rows = calloc(n_rows, sizeof *x->rows);
    x->groups = calloc(n_rows, sizeof *x->groups);
    x->scores = calloc(n_rows, sizeof *x->scores);
    if (!x->pieces || !x->rows || !x->groups || !x->scores)
        return fail_memory(err);
    fill_rows(x, &c->texts);
    const tree_training trees = {.rows = x->rows,
                                 .groups = x->groups,
                                 .n_rows = n_rows,
                                 .n_fitted = n_texts,
                                 .n_levels = t->levels.n,
                                 .n_trials = (size_t)t->job->options->trials,
                                 .in_full = t->job->options->full_trials,
                                 .seed = (uint64_t)t->job->options->seed,
                                 .n_workers = t->job->n_workers,
                                 .progress = show_fitting,
                                 .context = t->job};
    TRY(fit_trees(&t->writer, x->scores, &trees, err));
    for (size_t i = 0; i < x->n_pieces; i++)
        x->pieces[i].score = x->scores[n_texts + i];
    TRY(fit_to_held_out(&t->summary, &t->writer, &c->texts, x->pieces, x->n_pieces, err));
    buffer_puts(&t->summary.words, " texts");
    return HLD_OK;
}

hld_status add_classifier(training *t, corpus *c, hld_error *err)
{
    classifying x = {};
    hld_status status = build(&x, t, c, err);
    selection_free(&x.chosen);
    free(x.pieces);
    free(x.rows);
    free(x.groups);
    free(x.scores);
    return status;
}
