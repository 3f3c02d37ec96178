/* The second half of the texts: their features fit the trees, and the trees' out-of-fold scores of
 * their passages and excerpts set the thresholds. */
#include "base/error.h"
#include "pretrained/boosting/fit_trees.h"
#include "pretrained/published/published.h"
#include "pretrained/training/measurements.h"

/* scores: [m->n_texts + m->n_pieces] */
static hld_status fit(double *scores, training *t, const corpus *c, const measurements *m,
                      hld_error *err)
{
    const tree_training trees = {.rows = m->rows,
                                 .groups = m->groups,
                                 .n_rows = m->n_texts + m->n_pieces,
                                 .n_fitted = m->n_texts,
                                 .n_levels = t->levels.n,
                                 .n_trials = (size_t)t->job->options->trials,
                                 .in_full = t->job->options->full_trials,
                                 .seed = (uint64_t)t->job->options->seed,
                                 .n_workers = t->job->n_workers,
                                 .progress = show_fitting,
                                 .context = t->job};
    TRY(fit_trees(&t->writer, scores, &trees, err));
    for (size_t i = 0; i < m->n_pieces; i++)
        m->pieces[i].score = scores[m->n_texts + i];
    TRY(fit_to_held_out(&t->summary, &t->writer, &main_calibration, &c->texts, m->pieces,
                        m->n_pieces, err));
    buffer_puts(&t->summary.words, "held-out texts");
    return HLD_OK;
}

hld_status add_classifier(training *t, corpus *c, hld_error *err)
{
    measurements m = {};
    hld_status status = measure_fold(&m, t, c, CLASSIFIER_HALF, err);
    double *scores = calloc(m.n_texts + m.n_pieces + 1, sizeof *scores);
    if (status == HLD_OK)
        status = scores ? fit(scores, t, c, &m, err) : fail_memory(err);
    measurements_free(&m);
    free(scores);
    return status;
}
