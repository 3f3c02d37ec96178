/* Each level is fitted once for each fold, without that fold. The model's weights are the mean of
 * those fits. Every text thus has a score from a fit that never saw it, and those scores alone set
 * the levels' weights and the thresholds. */
#include "train/fit_fast.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/workers.h"
#include "train/fit_calibration.h"
#include "train/fit_combiner.h"
#include "train/fit_ratio.h"
#include "train/folds.h"
#include "train/metrics.h"

static const level_design level_designs[] = {
    {"word",
     "form, lower[-1] lower, suffix3, skeleton[-2] skeleton[-1] skeleton, "
     "skeleton[-3] skeleton[-2] skeleton[-1] skeleton",
     20},
    {"pos",
     "tag[-1] tag, tag[-2] tag[-1] tag, tag[-3] tag[-2] tag[-1] tag, tag[-1] lower, pace tag", 19},
    {"dep", "dep[-2] dep[-1] dep, lower dep, word-before tag dep, rhythm dep, pace dep", 19},
    {"semantic", "cluster[-1] cluster, cluster echo, echo[-1] echo tag, repeat tag", 18},
};

hld_status choose_fast_levels(fast_training *t, const char *list, const kernel_set *kernels,
                              hld_error *err)
{
    bool wanted[COUNT_OF(level_designs)] = {false};
    for (slice rest = slice_of(list ? list : ""); rest.n > 0;) {
        slice name = slice_trim(slice_take(&rest, ','));
        size_t i = 0;
        while (i < COUNT_OF(level_designs) && !slice_is(name, level_designs[i].name))
            i++;
        if (i == COUNT_OF(level_designs))
            return fail(err, HLD_ERR_ARGUMENT,
                        "--levels takes some of word,pos,dep,semantic, not \"%s\"", list);
        wanted[i] = true;
    }
    for (size_t i = 0; i < COUNT_OF(level_designs); i++) {
        if (list && !wanted[i])
            continue;
        const level_design *design = t->designs[t->examples.n_levels] = &level_designs[i];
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
    const level_design *design = f->training->designs[level];
    size_t n_slots = (size_t)f->set->features[level].slot_mask + 1;
    int8_t *weights = malloc(n_slots * sizeof *weights);
    if (!weights)
        return fail_memory(err);
    double unit = 0;
    for (size_t slot = 0; slot < n_slots; slot++)
        unit = fmax(unit, fabs(mean_weight(f, level, slot)) / INT8_MAX);
    for (size_t slot = 0; slot < n_slots; slot++)
        weights[slot] = (int8_t)(unit > 0 ? lround(mean_weight(f, level, slot) / unit) : 0);
    model_writer_add_text(writer, design->name, "kind", ngram_level.name);
    model_writer_add_text(writer, design->name, "templates", design->templates);
    model_writer_add(writer, design->name, "weights", SECTION_I8, weights, n_slots);
    model_writer_add(writer, design->name, "unit", SECTION_F64, &unit, 1);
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
        f->held_out[i].weight = text_of(f->set, e)->weight * e->share;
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

static hld_status add_calibration(model_writer *writer, const fitting *f, hld_error *err)
{
    human_score *scores = malloc(f->set->examples.n * sizeof *scores);
    if (!scores)
        return fail_memory(err);
    /* Texts that get no verdict need no threshold, but serve where there are no others. */
    bool any = f->set->n_assessable_humans < MIN_TEXTS_PER_CLASS;
    size_t n = 0, n_texts = any ? f->set->n_in_class[0] : f->set->n_assessable_humans;
    for (size_t i = 0; i < f->set->examples.n; i++) {
        const example *e = &f->set->examples.at[i];
        if (!text_of(f->set, e)->machine && (any || text_of(f->set, e)->assessable))
            scores[n++] = (human_score){.words = e->words,
                                        .score = held_out_score(f, i),
                                        .source = text_of(f->set, e)->source,
                                        .excerpt = e->excerpt};
    }
    hld_status status = fit_calibration(writer, scores, n, n_texts, err);
    free(scores);
    return status;
}

static hld_status add_summary(model_writer *writer, const fitting *f, bool by_source,
                              hld_error *err)
{
    const example_set *set = f->set;
    outcome *outcomes = calloc(set->texts.n, sizeof *outcomes);
    if (!outcomes)
        return fail_memory(err);
    for (size_t i = 0; i < set->examples.n; i++) {
        const example *e = &set->examples.at[i];
        outcomes[e->text].machine = f->held_out[i].machine;
        outcomes[e->text].score += e->share * held_out_score(f, i);
    }
    char *summary = f->training->summary;
    size_t size = sizeof f->training->summary;
    size_t used = (size_t)snprintf(
        summary, size, "%zu human and %zu machine texts; AUROC %.2f on held-out %s; weights",
        set->n_in_class[0], set->n_in_class[1], 100 * auroc(outcomes, set->texts.n),
        by_source ? "sources" : "texts");
    for (size_t level = 0; level < set->n_levels && used < size; level++)
        used += (size_t)snprintf(summary + used, size - used, " %s %.2f",
                                 f->training->designs[level]->name, f->combined.weights[level]);
    model_writer_add_text(writer, "model", "training", summary);
    free(outcomes);
    return HLD_OK;
}

static hld_status fit(model_writer *writer, fitting *f, bool by_source, hld_error *err)
{
    size_t n_levels = f->set->n_levels;
    TRY(run_tasks(fit_one_fold, f, n_levels * N_FOLDS, f->training->n_workers, err));
    char names[MAX_LEVELS * LEVEL_NAME_SIZE];
    for (size_t level = 0, used = 0; level < n_levels; level++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", level ? " " : "",
                                 f->training->designs[level]->name);
    model_writer_add_text(writer, "model", "levels", names);
    for (size_t level = 0; level < n_levels; level++)
        TRY(add_level(writer, f, level, err));
    add_combiner(writer, f);
    TRY(add_calibration(writer, f, err));
    return add_summary(writer, f, by_source, err);
}

hld_status fit_fast(model_writer *writer, fast_training *t, hld_error *err)
{
    bool by_source = false;
    TRY(make_folds(&by_source, &t->examples, err));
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
