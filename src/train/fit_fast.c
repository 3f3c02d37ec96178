/* Each level is fitted once for each fold, without that fold. The model's weights are the mean of
 * those fits. Every text thus has a score from a fit that never saw it, and those scores alone set
 * the levels' weights and the thresholds. */
#include "train/fit_fast.h"

#include <math.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/workers.h"
#include "train/fit_combiner.h"
#include "train/fit_ratio.h"
#include "train/folds.h"
#include "train/held_out.h"

typedef struct {
    const char *templates;
    unsigned slot_bits;
} level_design;

static const level_design level_designs[N_HLD_LEVELS] = {
    [LEVEL_WORD] = {"form, lower[-1] lower, suffix3, skeleton[-2] skeleton[-1] skeleton, "
                    "skeleton[-3] skeleton[-2] skeleton[-1] skeleton",
                    20},
    [LEVEL_POS] =
        {"tag[-1] tag, tag[-2] tag[-1] tag, tag[-3] tag[-2] tag[-1] tag, tag[-1] lower, pace tag",
         19},
    [LEVEL_DEP] = {"dep[-2] dep[-1] dep, lower dep, word-before tag dep, rhythm dep, pace dep", 19},
    [LEVEL_SEMANTIC] = {"cluster[-1] cluster, cluster echo, echo[-1] echo tag, repeat tag", 18},
};

hld_status prepare_fast_levels(fast_training *t, const kernel_set *kernels, hld_error *err)
{
    for (size_t i = 0; i < t->levels.n; i++) {
        const level_design *design = &level_designs[t->levels.at[i]];
        ngram_features *features = &t->examples.features[t->examples.n_levels++];
        features->kernels = kernels;
        features->slot_mask = (1u << design->slot_bits) - 1;
        TRY(templates_parse(&features->templates, design->templates, N_STREAMS, err));
    }
    return HLD_OK;
}

typedef struct {
    fast_training *training;
    const example_set *set;
    fitted_ratio ratios[MAX_LEVELS][N_FOLDS];
    level_scores *held_out; /* [examples.n] */
    level_weights combined;
    _Atomic size_t n_fitted;
} fitting;

static hld_status fit_one_fold(void *context, size_t task, hld_error *err)
{
    fitting *f = context;
    size_t level = task / N_FOLDS, fold = task % N_FOLDS;
    fitted_ratio *ratio = &f->ratios[level][fold];
    if (!fit_ratio(ratio, f->set, level, fold, f->training->cost))
        return fail_memory(err);
    for (size_t i = 0; i < f->set->examples.n; i++) {
        const example *e = &f->set->examples.at[i];
        if (text_of(f->set, e)->fold == fold)
            f->held_out[i].scores[level] = ratio_score(ratio, e, level);
    }
    return f->training->progress(f->training->context, ++f->n_fitted, f->set->n_levels * N_FOLDS,
                                 err);
}

static double mean_weight(const fitting *f, size_t level, size_t slot)
{
    double sum = 0;
    for (size_t fold = 0; fold < N_FOLDS; fold++)
        sum += f->ratios[level][fold].weights[slot];
    return sum / N_FOLDS;
}

static hld_status add_level(model_writer *writer, const fitting *f, size_t level, hld_error *err)
{
    const char *part = f->training->levels.names[level];
    size_t n_slots = (size_t)f->set->features[level].slot_mask + 1;
    int8_t *weights = malloc(n_slots * sizeof *weights);
    if (!weights)
        return fail_memory(err);
    double unit = 0;
    for (size_t slot = 0; slot < n_slots; slot++)
        unit = fmax(unit, fabs(mean_weight(f, level, slot)) / INT8_MAX);
    for (size_t slot = 0; slot < n_slots; slot++)
        weights[slot] = (int8_t)(unit > 0 ? lround(mean_weight(f, level, slot) / unit) : 0);
    model_writer_add_text(writer, part, "kind", ngram_level.name);
    model_writer_add_text(writer, part, "templates",
                          level_designs[f->training->levels.at[level]].templates);
    model_writer_add(writer, part, "weights", SECTION_I8, weights, n_slots);
    model_writer_add_number(writer, part, "unit", unit);
    free(weights);
    return HLD_OK;
}

/* Each level's offset is its own bias and a share of the intercept, so that a level's score is
 * near 0 where it cannot tell. */
static void add_combiner(model_writer *writer, fitting *f)
{
    size_t n_levels = f->set->n_levels;
    for (size_t i = 0; i < f->set->examples.n; i++) {
        const example *e = &f->set->examples.at[i];
        f->held_out[i].machine = text_of(f->set, e)->machine;
        f->held_out[i].weight = text_of(f->set, e)->weight * e->piece.share;
    }
    f->combined = fit_level_weights(f->held_out, f->set->examples.n, n_levels);

    double offsets[MAX_LEVELS];
    for (size_t level = 0; level < n_levels; level++) {
        offsets[level] = f->combined.intercept / (double)n_levels;
        for (size_t fold = 0; fold < N_FOLDS; fold++)
            offsets[level] += f->combined.weights[level] * f->ratios[level][fold].bias / N_FOLDS;
    }
    model_writer_add_text(writer, "combiner", "kind", linear_combiner.name);
    model_writer_add(writer, "combiner", "weights", SECTION_F64, f->combined.weights, n_levels);
    model_writer_add(writer, "combiner", "offsets", SECTION_F64, offsets, n_levels);
}

static double held_out_score(const fitting *f, size_t example_index)
{
    double score = f->combined.intercept;
    for (size_t level = 0; level < f->set->n_levels; level++)
        score += f->combined.weights[level] * f->held_out[example_index].scores[level];
    return score;
}

static hld_status add_held_out(model_writer *writer, const fitting *f, bool by_source,
                               hld_error *err)
{
    size_t n = f->set->examples.n;
    text_piece *pieces = malloc(n * sizeof *pieces);
    if (!pieces)
        return fail_memory(err);
    for (size_t i = 0; i < n; i++) {
        pieces[i] = f->set->examples.at[i].piece;
        pieces[i].score = held_out_score(f, i);
    }
    held_out_summary *summary = f->training->summary;
    hld_status status = fit_to_held_out(summary, writer, &f->set->texts, pieces, n, err);
    free(pieces);
    buffer_printf(&summary->words, "held-out %s; weights", by_source ? "sources" : "texts");
    for (size_t level = 0; level < f->set->n_levels; level++)
        buffer_printf(&summary->words, " %s %.2f", f->training->levels.names[level],
                      f->combined.weights[level]);
    return status;
}

static hld_status fit(model_writer *writer, fitting *f, bool by_source, hld_error *err)
{
    size_t n_levels = f->set->n_levels;
    TRY(run_tasks(fit_one_fold, f, n_levels * N_FOLDS, f->training->n_workers, err));
    add_level_names(writer, &f->training->levels);
    for (size_t level = 0; level < n_levels; level++)
        TRY(add_level(writer, f, level, err));
    add_combiner(writer, f);
    return add_held_out(writer, f, by_source, err);
}

hld_status fit_fast(model_writer *writer, fast_training *t, hld_error *err)
{
    bool by_source = false;
    TRY(make_folds(&by_source, &t->examples.texts, err));
    fitting f = {.training = t,
                 .set = &t->examples,
                 .held_out = calloc(t->examples.examples.n, sizeof *f.held_out)};
    hld_status status = f.held_out ? fit(writer, &f, by_source, err) : fail_memory(err);
    for (size_t level = 0; level < MAX_LEVELS; level++)
        for (size_t fold = 0; fold < N_FOLDS; fold++)
            free(f.ratios[level][fold].weights);
    free(f.held_out);
    return status;
}
