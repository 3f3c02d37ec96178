#include "pretrained/boosting/search.h"

#include <math.h>

#include "base/error.h"
#include "base/workers.h"
#include "pretrained/boosting/parzen.h"
#include "train/metrics.h"

/* Trials in a batch are suggested together, so the number of threads cannot change them. */
#define BATCH 4
#define N_FINALISTS 4

#define MAX_SHORTENING 12
#define MAX_SHORTENED_RATE 0.3
#define SAMPLE_PER_CLASS 2000

#define HELD_OUT_FOLD 1u

typedef struct {
    double point[N_SETTINGS]; /* In the unit cube. */
    double auroc, loss;
    size_t number;
} trial;

typedef struct {
    const tree_training *t;
    feature_table fitted, sample, held_out;
    trial *trials; /* [n_trials] those done come first, the best first */
    double *tried; /* [n_trials] scratch */
    trial *batch;
    bool shortened;
} search;

static size_t count_trials(const tree_training *t)
{
    return t->n_trials ? t->n_trials : DEFAULT_TRIALS;
}

static size_t count_finalists(const tree_training *t)
{
    return t->in_full || count_trials(t) == 1 ? 0 : MIN(count_trials(t), N_FINALISTS);
}

size_t search_steps(const tree_training *t)
{
    return count_trials(t) + count_finalists(t) * STEPS_PER_FIT;
}

hld_status report_steps(const tree_training *t, size_t done, size_t total, hld_error *err)
{
    return t->progress ? t->progress(t->context, done, total, err) : HLD_OK;
}

static tree_settings settings_at(const double *point)
{
    tree_settings settings;
    for (size_t i = 0; i < N_SETTINGS; i++) {
        const setting_range *r = &setting_ranges[i];
        settings.at[i] = r->logarithmic ? r->low * pow(r->high / r->low, point[i])
                         : r->whole     ? r->low + floor((r->high - r->low + 1) * point[i])
                                        : r->low + (r->high - r->low) * point[i];
    }
    return settings;
}

static void shorten(tree_settings *settings)
{
    double *rate = &settings->at[LEARNING_RATE], *n_trees = &settings->at[N_ESTIMATORS];
    double fewer = ceil(*n_trees / fmin(MAX_SHORTENING, MAX_SHORTENED_RATE / *rate));
    *rate *= *n_trees / fewer;
    *n_trees = fewer;
}

static hld_status judge(trial *out, const feature_table *table, const float *margins,
                        hld_error *err)
{
    size_t n = table->labels.n;
    outcome *outcomes = calloc(n, sizeof *outcomes);
    if (!outcomes)
        return fail_memory(err);
    out->loss = 0;
    for (size_t i = 0; i < n; i++) {
        outcomes[i] = (outcome){.score = margins[i], .machine = table->labels.at[i] > 0};
        double wrongness = outcomes[i].machine ? -margins[i] : margins[i];
        out->loss += table->weights.at[i] * log1p(exp(wrongness));
    }
    out->auroc = auroc(outcomes, n);
    free(outcomes);
    return HLD_OK;
}

static hld_status run_trial(void *context, size_t task, size_t, hld_error *err)
{
    const search *s = context;
    tree_settings settings = settings_at(s->batch[task].point);
    if (s->shortened)
        shorten(&settings);
    booster *b;
    const float *margins;
    TRY(booster_fit(&b, s->shortened ? &s->sample : &s->fitted, &s->held_out, &settings, s->t->seed,
                    err));
    hld_status status = booster_margins(&margins, b, err);
    if (status == HLD_OK)
        status = judge(&s->batch[task], &s->held_out, margins, err);
    booster_free(b);
    return status;
}

/* The loss decides among trials that separate the classes equally well, or perfectly. */
static int by_merit(const void *a, const void *b)
{
    const trial *x = a, *y = b;
    if (x->auroc != y->auroc)
        return x->auroc > y->auroc ? -1 : 1;
    if (x->loss != y->loss)
        return x->loss < y->loss ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

/* Runs the trials from `start` to `end`, and sorts all those before `end`. */
static hld_status run_batch(search *s, size_t start, size_t end, hld_error *err)
{
    s->batch = s->trials + start;
    TRY(run_tasks(run_trial, s, end - start, s->t->n_workers, err));
    qsort(s->trials, end, sizeof *s->trials, by_merit);
    return HLD_OK;
}

static void suggest(search *s, size_t start, size_t end, uint64_t *random)
{
    for (size_t setting = 0; setting < N_SETTINGS; setting++) {
        for (size_t i = 0; i < start; i++)
            s->tried[i] = s->trials[i].point[setting];
        for (size_t i = start; i < end; i++) {
            s->trials[i].number = i;
            s->trials[i].point[setting] = parzen_suggest(s->tried, start, random);
        }
    }
}

static hld_status run_search(search *s, size_t n_steps, hld_error *err)
{
    size_t n_trials = count_trials(s->t), n_finalists = count_finalists(s->t);
    uint64_t random = s->t->seed;
    s->shortened = n_finalists > 0;
    for (size_t start = 0, end; start < n_trials; start = end) {
        end = MIN(start + (start == 0 ? N_RANDOM_TRIALS : BATCH), n_trials);
        suggest(s, start, end, &random);
        TRY(run_batch(s, start, end, err));
        TRY(report_steps(s->t, end, n_steps, err));
    }
    if (n_finalists == 0)
        return HLD_OK;
    s->shortened = false;
    TRY(run_batch(s, 0, n_finalists, err));
    return report_steps(s->t, search_steps(s->t), n_steps, err);
}

hld_status search_settings(tree_settings *best, double *best_auroc, const tree_training *t,
                           const uint8_t *folds, size_t n_steps, hld_error *err)
{
    search s = {.t = t,
                .trials = calloc(count_trials(t), sizeof *s.trials),
                .tried = calloc(count_trials(t), sizeof *s.tried)};
    unsigned others = ALL_FOLDS & ~HELD_OUT_FOLD;
    bool ready =
        s.trials && s.tried &&
        table_fill(&s.fitted, t, folds, (row_choice){others, t->n_fitted, 0}) &&
        table_fill(&s.sample, t, folds, (row_choice){others, t->n_fitted, SAMPLE_PER_CLASS}) &&
        table_fill(&s.held_out, t, folds, (row_choice){HELD_OUT_FOLD, t->n_fitted, 0});
    hld_status status = ready ? run_search(&s, n_steps, err) : fail_memory(err);
    if (status == HLD_OK) {
        *best = settings_at(s.trials[0].point);
        *best_auroc = s.trials[0].auroc;
    }
    table_free(&s.fitted);
    table_free(&s.sample);
    table_free(&s.held_out);
    free(s.trials);
    free(s.tried);
    return status;
}
