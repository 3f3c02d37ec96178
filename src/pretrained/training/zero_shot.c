#include "pretrained/training/zero_shot.h"

#include <string.h>

#include "base/error.h"
#include "levels/statistics.h"
#include "pretrained/training/measurements.h"
#include "pretrained/training/parts.h"
#include "train/folds.h"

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

    const level_line line = fit_line(m, t->levels.n, 0);
    TRY(add_line(t, c, m, &line, err));
    buffer_printf(&t->summary.words, "them, where the machine's have the %s %s",
                  line.weights[0] > 0 ? "higher" : "lower", t->levels.names[0]);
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
