/* Each level is fitted once for each fold, without that fold. The model's weights are the mean of
 * those fits. Every text thus has a score from a fit that never saw it, and those scores alone set
 * the levels' weights and the thresholds. */
#include "train/fit_fast.h"

#include <math.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/workers.h"
#include "train/fit_ratio.h"
#include "train/folds.h"

typedef struct level_design {
    const char *templates;
    unsigned slot_bits;
} level_design;

static const level_design for_words[N_HLD_LEVELS] = {
    [LEVEL_WORD] = {"form, lower[-1] lower, suffix3, skeleton[-2] skeleton[-1] skeleton, "
                    "skeleton[-3] skeleton[-2] skeleton[-1] skeleton",
                    20},
    [LEVEL_POS] =
        {"tag[-1] tag, tag[-2] tag[-1] tag, tag[-3] tag[-2] tag[-1] tag, tag[-1] lower, pace tag",
         19},
    [LEVEL_DEP] = {"dep[-2] dep[-1] dep, lower dep, word-before tag dep, rhythm dep, pace dep", 19},
    [LEVEL_SEMANTIC] = {"cluster[-1] cluster, cluster echo, echo[-1] echo tag, repeat tag", 18},
};

static const level_design for_characters[N_HLD_LEVELS] = {
    [LEVEL_WORD] =
        {"form, lower[-1] lower, lower[-2] lower[-1] lower, skeleton[-2] skeleton[-1] skeleton, "
         "skeleton[-3] skeleton[-2] skeleton[-1] skeleton",
         21},
    [LEVEL_POS] = {"tag[-2] tag[-1] tag, tag[-3] tag[-2] tag[-1] tag, tag[-1] lower, pace tag", 19},
    [LEVEL_DEP] = {"dep[-2] dep[-1] dep, lower dep, word-before tag dep, rhythm dep", 19},
    [LEVEL_SEMANTIC] = {"cluster[-1] cluster, cluster echo, echo[-1] echo tag, repeat tag", 18},
};

hld_status prepare_fast_levels(fast_training *t, const hld_model *model, hld_error *err)
{
    t->designs = model->annotators.by_characters ? for_characters : for_words;
    for (size_t i = 0; i < t->levels.n; i++) {
        const level_design *design = &t->designs[t->levels.at[i]];
        ngram_features *features = &t->examples.features[t->examples.n_levels++];
        features->kernels = model->kernels;
        features->slot_mask = (1u << design->slot_bits) - 1;
        TRY(templates_parse(&features->templates, design->templates, N_STREAMS, err));
    }
    return HLD_OK;
}

typedef struct {
    fast_training *training;
    const example_set *set;
    fitted_ratio ratios[MAX_LEVELS];
    level_scores *held_out; /* [examples.n] */
    level_weights combined;
    _Atomic size_t n_epochs;
} fitting;

static hld_status advance(void *context, size_t n_epochs, hld_error *err)
{
    fitting *f = context;
    return f->training->progress(f->training->context, f->n_epochs += n_epochs,
                                 f->set->n_levels * MAX_EPOCHS, err);
}

static hld_status fit_level(void *context, size_t level, size_t, hld_error *err)
{
    fitting *f = context;
    const ratio_task task = {f->set, level, f->training->cost, advance, f};
    return fit_ratio(&f->ratios[level], &task, err);
}

static hld_status add_level(model_writer *writer, const fitting *f, size_t level, hld_error *err)
{
    const char *part = f->training->levels.names[level];
    size_t n_slots = (size_t)f->set->features[level].slot_mask + 1;
    int8_t *weights = malloc(n_slots * sizeof *weights);
    if (!weights)
        return fail_memory(err);
    const float *exact = f->ratios[level].weights;
    float largest = 0;
    for (size_t slot = 0; slot < n_slots; slot++)
        largest = MAX(largest, fabsf(exact[slot]));
    double unit = (double)largest / INT8_MAX;
    for (size_t slot = 0; slot < n_slots; slot++)
        weights[slot] = (int8_t)(exact[slot] != 0 ? lround(exact[slot] / unit) : 0);
    model_writer_add_text(writer, part, "kind", ngram_level.name);
    model_writer_add_text(writer, part, "templates",
                          f->training->designs[f->training->levels.at[level]].templates);
    model_writer_add(writer, part, "weights", SECTION_I8, weights, n_slots);
    model_writer_add_number(writer, part, "unit", unit);
    free(weights);
    return HLD_OK;
}

/* Each level's offset is its own bias and a share of the intercept, so that a level's score is
 * near 0 where it cannot tell. */
static level_line weigh_levels(fitting *f)
{
    size_t n_levels = f->set->n_levels;
    for (size_t i = 0; i < f->set->examples.n; i++) {
        const example *e = &f->set->examples.at[i];
        for (size_t level = 0; level < n_levels; level++)
            f->held_out[i].scores[level] = f->ratios[level].held_out[i];
        f->held_out[i].machine = text_of(f->set, e)->machine;
        f->held_out[i].weight = text_of(f->set, e)->weight * e->piece.share;
    }
    f->combined = fit_level_weights(f->held_out, f->set->examples.n, n_levels, n_levels);

    level_line line = {.n = n_levels};
    for (size_t level = 0; level < n_levels; level++) {
        line.weights[level] = f->combined.weights[level];
        line.offsets[level] =
            f->combined.intercept / (double)n_levels + line.weights[level] * f->ratios[level].bias;
    }
    return line;
}

static double held_out_score(const fitting *f, size_t example_index)
{
    double score = f->combined.intercept;
    for (size_t level = 0; level < f->set->n_levels; level++)
        score += f->combined.weights[level] * f->held_out[example_index].scores[level];
    return score;
}

static hld_status fit(fast_fit *out, model_writer *writer, fitting *f, hld_error *err)
{
    size_t n_levels = f->set->n_levels;
    TRY(run_tasks(fit_level, f, n_levels, f->training->n_workers, err));
    for (size_t level = 0; level < n_levels; level++)
        TRY(add_level(writer, f, level, err));
    out->line = weigh_levels(f);
    for (size_t i = 0; i < out->n_pieces; i++) {
        out->pieces[i] = f->set->examples.at[i].piece;
        out->pieces[i].score = held_out_score(f, i);
    }
    return HLD_OK;
}

hld_status fit_fast_levels(fast_fit *out, model_writer *writer, fast_training *t, hld_error *err)
{
    *out = (fast_fit){.n_pieces = t->examples.examples.n};
    TRY(make_folds(&out->by_source, &t->examples.texts, err));
    out->pieces = calloc(out->n_pieces, sizeof *out->pieces);
    fitting f = {
        .training = t, .set = &t->examples, .held_out = calloc(out->n_pieces, sizeof *f.held_out)};
    hld_status status = out->pieces && f.held_out ? fit(out, writer, &f, err) : fail_memory(err);
    for (size_t level = 0; level < MAX_LEVELS; level++) {
        free(f.ratios[level].weights);
        free(f.ratios[level].held_out);
    }
    free(f.held_out);
    return status;
}

hld_status fit_fast(held_out_summary *summary, model_writer *writer, fast_training *t,
                    hld_error *err)
{
    fast_fit fitted;
    add_level_names(writer, &t->levels);
    hld_status status = fit_fast_levels(&fitted, writer, t, err);
    add_linear_combiner(writer, &fitted.line);
    if (status == HLD_OK)
        status = fit_to_held_out(summary, writer, &main_calibration, &t->examples.texts,
                                 fitted.pieces, fitted.n_pieces, err);
    free(fitted.pieces);
    buffer_printf(&summary->words, "held-out %s; weights", fitted.by_source ? "sources" : "texts");
    for (size_t level = 0; level < fitted.line.n; level++)
        buffer_printf(&summary->words, " %s %.2f", t->levels.names[level],
                      fitted.line.weights[level]);
    return status;
}
