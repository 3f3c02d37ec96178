#include "pretrained/boosting/fit_trees.h"

#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "pretrained/boosting/search.h"

#define N_FITS (1 + N_TREE_FOLDS)
#define MAX_SCORE 1e9
#define MIN_SPREAD 1e-12
#define N_REFERENCE_STEPS 64
#define MAX_SLOPE_ROWS 1000

typedef struct {
    const tree_training *t;
    uint8_t *folds;  /* [n_rows] */
    double *margins; /* [n_rows] out of fold */
    tree_settings settings;
    double search_auroc;
    flat_trees trees;
    double line[2], reference[MAX_LEVELS], spreads[MAX_LEVELS], slopes[MAX_LEVELS];
    tree_model model; /* A view of the above. */
} fitting;

static hld_status check_rows(const tree_training *t, hld_error *err)
{
    for (size_t row = 0; row < t->n_rows; row++)
        for (size_t level = 0; level < t->n_levels; level++)
            if (!(fabs(t->rows[row].scores[level]) < MAX_SCORE))
                return fail(err, HLD_ERR_INPUT, "a level gave the score %g, which trees cannot fit",
                            t->rows[row].scores[level]);
    return HLD_OK;
}

static hld_status keep_margins(fitting *f, booster *b, size_t fold, hld_error *err)
{
    const float *margins;
    TRY(booster_margins(&margins, b, err));
    for (size_t row = 0; row < f->t->n_rows; row++)
        if (f->folds[row] == fold)
            f->margins[row] = *margins++;
    return HLD_OK;
}

/* Task 0 fits every fold, for the model. Each of the others leaves one out and scores it. */
static hld_status run_fit(void *context, size_t task, size_t, hld_error *err)
{
    fitting *f = context;
    const tree_training *t = f->t;
    unsigned left_out = (1u << task) >> 1;
    feature_table fitted = {}, held_out = {};
    booster *b = nullptr;
    bool ready = table_fill(&fitted, t, f->folds, (row_choice){~left_out, t->n_fitted, 0}) &&
                 table_fill(&held_out, t, f->folds, (row_choice){left_out, t->n_rows, 0});
    hld_status status =
        ready ? booster_fit(&b, &fitted, left_out ? &held_out : &fitted, &f->settings, t->seed, err)
              : fail_memory(err);
    if (status == HLD_OK)
        status = left_out ? keep_margins(f, b, task - 1, err) : booster_flatten(&f->trees, b, err);
    booster_free(b);
    table_free(&fitted);
    table_free(&held_out);
    return status;
}

/* AUROC ignores scale, so the search may choose trees whose margins are far from log-odds. */
static hld_status fit_line(fitting *f, hld_error *err)
{
    size_t n = f->t->n_fitted;
    level_scores *rows = calloc(n, sizeof *rows);
    if (!rows)
        return fail_memory(err);
    for (size_t row = 0; row < n; row++) {
        rows[row] = f->t->rows[row];
        rows[row].scores[0] = f->margins[row];
    }
    level_weights fitted = fit_level_weights(rows, n, 1, 0);
    f->line[0] = fitted.weights[0];
    f->line[1] = fitted.intercept;
    free(rows);
    return HLD_OK;
}

/* Each class's mean of one level's scores. Returns the standard deviation over both. */
static double describe_level(double means[2], const tree_training *t, size_t level)
{
    double sums[2] = {0, 0}, counts[2] = {0, 0}, squares = 0;
    for (const level_scores *row = t->rows; row < t->rows + t->n_fitted; row++) {
        sums[row->machine] += row->scores[level];
        counts[row->machine]++;
    }
    means[0] = sums[0] / counts[0];
    means[1] = sums[1] / counts[1];
    for (const level_scores *row = t->rows; row < t->rows + t->n_fitted; row++)
        squares += pow(row->scores[level] - (means[0] + means[1]) / 2, 2);
    return sqrt(squares / (double)t->n_fitted);
}

/* The reference is the most doubtful point between the mean human text and the mean machine one. */
static void place_reference(fitting *f)
{
    size_t n_levels = f->t->n_levels;
    double means[MAX_LEVELS][2], least = INFINITY;
    for (size_t level = 0; level < n_levels; level++)
        f->spreads[level] = fmax(describe_level(means[level], f->t, level), MIN_SPREAD);
    for (size_t step = 0; step <= N_REFERENCE_STEPS; step++) {
        double point[MAX_LEVELS], along = (double)step / N_REFERENCE_STEPS;
        for (size_t level = 0; level < n_levels; level++)
            point[level] = means[level][0] + along * (means[level][1] - means[level][0]);
        double lean = fabs(f->line[0] * forest_margin(&f->model.trees, point) + f->line[1]);
        lean += 1e-6 * fabs(along - 0.5); /* The middle of a flat stretch. */
        for (size_t level = 0; lean < least && level < n_levels; level++)
            f->reference[level] = point[level];
        least = fmin(least, lean);
    }
}

/* Least squares of each level's part on its distance from the reference. */
static void fit_slopes(fitting *f)
{
    const tree_training *t = f->t;
    double products[MAX_LEVELS] = {}, squares[MAX_LEVELS] = {}, parts[MAX_LEVELS];
    size_t stride = t->n_fitted / MAX_SLOPE_ROWS | 1; /* Odd, since classes often alternate. */
    for (size_t row = 0; row < t->n_fitted; row += stride) {
        tree_combiner.combine(&f->model, parts, t->rows[row].scores);
        for (size_t level = 0; level < t->n_levels; level++) {
            double distance = t->rows[row].scores[level] - f->reference[level];
            products[level] += distance * parts[level];
            squares[level] += distance * distance;
        }
    }
    for (size_t level = 0; level < t->n_levels; level++)
        f->slopes[level] =
            squares[level] > MIN_SPREAD ? fmax(products[level] / squares[level], 0) : 0;
}

static hld_status write_trees(model_writer *writer, const fitting *f, hld_error *err)
{
    const char *part = "combiner";
    const forest *trees = &f->model.trees;
    size_t n_levels = f->t->n_levels;
    model_writer_add_text(writer, part, "kind", tree_combiner.name);
    model_writer_add(writer, part, "roots", SECTION_U32, trees->roots, trees->n_trees);
    model_writer_add(writer, part, "links", SECTION_U32, trees->links, trees->n_nodes);
    model_writer_add(writer, part, "values", SECTION_F32, trees->values, trees->n_nodes);
    model_writer_add(writer, part, "line", SECTION_F64, f->line, COUNT_OF(f->line));
    model_writer_add(writer, part, "reference", SECTION_F64, f->reference, n_levels);
    model_writer_add(writer, part, "spreads", SECTION_F64, f->spreads, n_levels);
    model_writer_add(writer, part, "slopes", SECTION_F64, f->slopes, n_levels);

    buffer settings = {};
    for (size_t i = 0; i < N_SETTINGS; i++) {
        buffer_printf(&settings, "%s=", setting_ranges[i].name);
        if (setting_ranges[i].whole)
            buffer_add_count(&settings, (size_t)f->settings.at[i]);
        else
            buffer_add_rounded(&settings, f->settings.at[i]);
        buffer_putc(&settings, ' ');
    }
    buffer_puts(&settings, "held_out_auroc=");
    buffer_add_rounded(&settings, f->search_auroc);
    model_writer_add_text(writer, part, "settings", buffer_string(&settings));
    hld_status status = settings.failed ? fail_memory(err) : HLD_OK;
    buffer_free(&settings);
    return status;
}

static hld_status fit(fitting *f, hld_error *err)
{
    const tree_training *t = f->t;
    size_t n_steps = search_steps(t) + (size_t)N_FITS * STEPS_PER_FIT;
    TRY(check_rows(t, err));
    TRY(deal_folds(f->folds, t, err));
    TRY(report_steps(t, 0, n_steps, err));
    TRY(search_settings(&f->settings, &f->search_auroc, t, f->folds, n_steps, err));
    TRY(run_tasks(run_fit, f, N_FITS, t->n_workers, err));
    TRY(fit_line(f, err));
    f->model = (tree_model){as_forest(&f->trees), t->n_levels, f->line,
                            f->reference,         f->spreads,  f->slopes};
    place_reference(f);
    fit_slopes(f);
    return report_steps(t, n_steps, n_steps, err);
}

hld_status fit_trees(model_writer *writer, double *out_of_fold, const tree_training *t,
                     hld_error *err)
{
    fitting f = {.t = t, .folds = calloc(t->n_rows + 1, 1), .margins = out_of_fold};
    hld_status status = f.folds ? fit(&f, err) : fail_memory(err);
    for (size_t row = 0; status == HLD_OK && row < t->n_rows; row++) {
        out_of_fold[row] = f.line[0] * f.margins[row] + f.line[1];
        for (size_t level = 0; level < t->n_levels; level++)
            out_of_fold[row] += tie_breaker(&f.model, level, t->rows[row].scores[level]);
    }
    if (status == HLD_OK)
        status = write_trees(writer, &f, err);
    flat_trees_free(&f.trees);
    free(f.folds);
    return status;
}
