#include "pretrained/deep/quick_scores.h"

#include "base/error.h"
#include "train/folds.h"

static void encode(buffer *out, const void *examples, analysis *a, training_text *text)
{
    examples_encode(out, examples, a, *text);
}

/* The corpus has no repeats, so the examples' texts come to have the same numbers as its own. */
static hld_status gather(fast_training *fast, selection *all, training *t, corpus *c,
                         hld_error *err)
{
    TRY(check_classes(&c->texts, err));
    TRY(prepare_fast_levels(fast, t->model, err));
    TRY(select_fold(all, c, 0, err));
    TRY(corpus_visit(all, c, t, encode, &fast->examples, "annotating", err));
    for (size_t i = 0; i < all->numbers.n; i++) {
        TRY(examples_add(&fast->examples, buffer_slice(&all->results[i]), err));
        buffer_free(&all->results[i]);
    }
    return HLD_OK;
}

static hld_status note_places(quick_scores *q, corpus *c, const text_set *fitted, hld_error *err)
{
    if (!(q->firsts = calloc(fitted->n, sizeof *q->firsts)))
        return fail_memory(err);
    for (size_t i = 0, first = 0; i < fitted->n; first += fitted->at[i++].n_pieces) {
        q->firsts[i] = first;
        c->texts.at[i].fold = fitted->at[i].fold;
        c->texts.at[i].assessable = fitted->at[i].assessable;
    }
    return HLD_OK;
}

hld_status fit_quick_levels(quick_scores *out, training *t, corpus *c, hld_error *err)
{
    selection all = {};
    fast_training fast = fast_training_for(t);
    hld_status status = gather(&fast, &all, t, c, err);
    selection_free(&all);
    if (status == HLD_OK)
        status = fit_fast_levels(&out->fit, &t->writer, &fast, err);
    if (status == HLD_OK)
        status = note_places(out, c, &fast.examples.texts, err);
    examples_free(&fast.examples);
    return status;
}

void quick_scores_free(quick_scores *q)
{
    free(q->fit.pieces);
    free(q->firsts);
}
