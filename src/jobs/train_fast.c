/* hld train --method fast */
#include "base/error.h"
#include "jobs/training.h"

static void encode(void *context, buffer *out, analysis *a, slice, training_text text)
{
    examples_encode(out, context, a, text);
}

static hld_status collect(void *context, slice encoded, hld_error *err)
{
    return examples_add(context, encoded, err);
}

static hld_status build(training *t, fast_training *fast, hld_error *err)
{
    TRY(training_add_vectors(t, err));
    TRY(training_add_tagger(t, err));
    TRY(training_open(t, FAST_ANNOTATORS, err));
    TRY(prepare_fast_levels(fast, t->model, err));
    TRY(training_read(t, &(text_reader){&fast->examples.texts, &fast->examples, encode, collect},
                      err));
    return fit_fast(&t->summary, &t->writer, fast, err);
}

fast_training fast_training_for(training *t)
{
    return (fast_training){.levels = t->levels,
                           .cost = t->job->options->cost,
                           .n_workers = t->job->n_workers,
                           .progress = show_fitting,
                           .context = t->job};
}

hld_status train_fast(training *t, hld_error *err)
{
    TRY(level_list_parse(&t->levels, t->job->options->levels, hld_level_names, err));
    fast_training fast = fast_training_for(t);
    hld_status status = build(t, &fast, err);
    examples_free(&fast.examples);
    return status;
}
