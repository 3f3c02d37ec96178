/* probe_trees N_FITTED short|full. Reads rows of five doubles: four features, and 1 for machine.
 * Fits the first N_FITTED, and writes the other rows' scores, the settings and the times as JSON.
 */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "detect/tree_combiner.h"
#include "pretrained/boosting/fit_trees.h"

#define N_LEVELS 4

typedef struct {
    ARRAY(level_scores) rows;
    ARRAY(uint64_t) groups;
    ARRAY(double) scores;
    model_writer writer;
    buffer image;
    model_file file;
} probe;

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static hld_status run(probe *p, size_t n_fitted, bool in_full, hld_error *err)
{
    for (double v[N_LEVELS + 1]; fread(v, sizeof v, 1, stdin) == 1;) {
        level_scores row = {{v[0], v[1], v[2], v[3]}, 1, v[N_LEVELS] > 0};
        if (!array_push(&p->groups, p->rows.n) || !array_push(&p->rows, row) ||
            !array_push(&p->scores, 0))
            return fail_memory(err);
    }
    if (n_fitted >= p->rows.n)
        return fail(err, HLD_ERR_INPUT, "no rows are left to score");
    tree_training t = {.rows = p->rows.at,
                       .groups = p->groups.at,
                       .n_rows = n_fitted,
                       .n_fitted = n_fitted,
                       .n_levels = N_LEVELS,
                       .in_full = in_full,
                       .n_workers = 2};
    clock_t start = clock();
    TRY(fit_trees(&p->writer, p->scores.at, &t, err));
    double fitting = seconds_since(start), parts[N_LEVELS];

    tree_model model;
    const char *settings;
    TRY(model_writer_image(&p->image, &p->writer, err));
    TRY(model_file_view(&p->file, buffer_slice(&p->image), "the trees", err));
    TRY(tree_combiner.open(&model, &p->file, N_LEVELS, err));
    TRY(model_file_text(&settings, &p->file, "combiner", "settings", err));
    start = clock();
    for (size_t row = n_fitted; row < p->rows.n; row++) {
        tree_combiner.combine(&model, parts, p->rows.at[row].scores);
        p->scores.at[row] = parts[0] + parts[1] + parts[2] + parts[3];
    }
    printf("{\"settings\": \"%s\", \"fitting\": %g, \"scoring\": %g, \"scores\": [", settings,
           fitting, seconds_since(start));
    for (size_t row = n_fitted; row < p->rows.n; row++)
        printf("%.17g%s", p->scores.at[row], row + 1 < p->rows.n ? ", " : "]}\n");
    return HLD_OK;
}

int main(int argc, char **argv)
{
    hld_error err = {.message = "usage: probe_trees N_FITTED short|full"};
    probe p = {};
    bool ok = argc == 3 &&
              run(&p, strtoul(argv[1], nullptr, 10), strcmp(argv[2], "full") == 0, &err) == HLD_OK;
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    model_file_close(&p.file);
    buffer_free(&p.image);
    model_writer_free(&p.writer);
    free(p.rows.at);
    free(p.groups.at);
    free(p.scores.at);
    return !ok;
}
