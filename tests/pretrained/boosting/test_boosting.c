#include "base/random.h"
#include "pretrained/boosting/parzen.h"
#include "pretrained/boosting/tables.h"
#include "unit.h"

#define N_ROWS 300
#define N_FITTED 240
#define N_LEVELS 4

typedef struct {
    level_scores rows[N_ROWS];
    uint64_t groups[N_ROWS];
    double out_of_fold[N_ROWS];
    tree_training t;
} problem;

/* Level 0 tells the classes apart by `signal` deviations, and the rest are noise. A quarter of the
 * rows are a machine's. Each row that is only scored repeats a fitted one. */
static void make_problem(problem *p, double signal)
{
    uint64_t random = 1;
    for (size_t row = 0; row < N_ROWS; row++) {
        level_scores *r = &p->rows[row];
        *r = (level_scores){.weight = 1, .machine = row % 4 == 0};
        for (size_t level = 0; level < N_LEVELS; level++)
            r->scores[level] = random_normal(&random);
        r->scores[0] += r->machine ? signal / 2 : -signal / 2;
        *r = p->rows[row % N_FITTED];
        p->groups[row] = row % N_FITTED / 2;
    }
    p->t = (tree_training){.rows = p->rows,
                           .groups = p->groups,
                           .n_rows = N_ROWS,
                           .n_fitted = N_FITTED,
                           .n_levels = N_LEVELS,
                           .n_trials = 1,
                           .n_workers = 1};
}

static buffer fit(problem *p)
{
    model_writer writer = {};
    buffer image = {};
    assert_ok(fit_trees(&writer, p->out_of_fold, &p->t, nullptr));
    assert_ok(model_writer_image(&image, &writer, nullptr));
    model_writer_free(&writer);
    return image;
}

/* From the definition: what the level adds, averaged over all 24 orders. */
static double plain_shapley_value(const tree_model *m, const double *features, size_t level)
{
    double sum = 0;
    for (unsigned order = 0; order < 256; order++) {
        double point[N_LEVELS], added = 0;
        unsigned seen = 0;
        memcpy(point, m->reference, sizeof point);
        for (unsigned turn = 0; turn < N_LEVELS; turn++) {
            unsigned next = order >> 2 * turn & 3;
            added -= next == level ? forest_margin(&m->trees, point) : 0;
            point[next] = features[next];
            added += next == level ? forest_margin(&m->trees, point) : 0;
            seen |= 1u << next;
        }
        sum += seen == 15 ? added : 0;
    }
    return sum / 24;
}

TEST(flat_trees_predict_as_xgboost_does_and_split_by_the_definition)
{
    problem p;
    make_problem(&p, 1);
    uint8_t folds[N_ROWS] = {};
    feature_table table = {};
    assert_true(table_fill(&table, &p.t, folds, (row_choice){1, N_FITTED, 0}));
    booster *b;
    const float *margins;
    flat_trees trees = {};
    assert_ok(booster_fit(&b, &table, &table, &(tree_settings){{60, 0.1, 10, 0.1, 0.8, 0.8}}, 1,
                          nullptr));
    assert_ok(booster_flatten(&trees, b, nullptr));
    assert_ok(booster_margins(&margins, b, nullptr));
    const double line[] = {1, 0}, reference[] = {0, 0.3, -0.2, 1}, spreads[] = {1, 1, 1, 1};
    tree_model m = {as_forest(&trees), N_LEVELS, line, reference, spreads, nullptr};
    assert_int_equal(m.trees.n_trees, 60);

    /* The thresholds are values of these rows, so this covers equality too. */
    for (size_t row = 0; row < N_FITTED; row++) {
        const double *features = p.rows[row].scores;
        double parts[N_LEVELS];
        tree_combiner.combine(&m, parts, features);
        assert_near(forest_margin(&m.trees, features), margins[row], 1e-5);
        assert_near(parts[0] + parts[1] + parts[2] + parts[3], margins[row], 1e-5);
        for (size_t level = 0; row < 5 && level < N_LEVELS; level++)
            assert_near(parts[level] - forest_margin(&m.trees, reference) / N_LEVELS,
                        plain_shapley_value(&m, features, level), 1e-6);
    }
    flat_trees_free(&trees);
    booster_free(b);
    table_free(&table);
}

TEST(the_search_closes_in_on_a_peak)
{
    size_t n_near = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        double tried[60];
        uint64_t random = seed;
        for (size_t n = 0; n < COUNT_OF(tried); n++) {
            double x = parzen_suggest(tried, n, &random);
            assert_true(x >= 0 && x < 1);
            n_near += n >= 40 && fabs(x - 0.8) < 0.1;
            size_t place = n;
            for (; place > 0 && fabs(tried[place - 1] - 0.8) > fabs(x - 0.8); place--)
                tried[place] = tried[place - 1];
            tried[place] = x;
        }
    }
    assert_in_range(n_near, 200, 400); /* Of 400, where chance gives 80. */
}

TEST(folds_keep_groups_whole_and_tables_balance_the_classes)
{
    problem p;
    make_problem(&p, 1);
    uint8_t folds[N_ROWS];
    assert_ok(deal_folds(folds, &p.t, nullptr));
    for (size_t row = 0; row < N_ROWS; row++)
        assert_int_equal(folds[row], folds[2 * p.groups[row]]);

    feature_table table = {};
    assert_true(table_fill(&table, &p.t, folds, (row_choice){ALL_FOLDS, N_FITTED, 100}));
    assert_int_equal(table.labels.n, 100 + N_FITTED / 4);
    double machine_weight = 0;
    for (size_t i = 0; i < table.labels.n; i++)
        machine_weight += table.labels.at[i] * table.weights.at[i];
    assert_near(machine_weight, (double)table.labels.n / 2, 1e-3);
    table_free(&table);
}

TEST(a_fit_gives_log_odds_and_is_the_same_on_any_number_of_threads)
{
    problem p, again;
    make_problem(&p, 3);
    make_problem(&again, 3);
    p.t.n_trials = again.t.n_trials = 12;
    again.t.n_workers = 3;
    buffer image = fit(&p), other = fit(&again);
    assert_int_equal(image.n, other.n);
    assert_memory_equal(image.at, other.at, image.n);
    assert_memory_equal(p.out_of_fold, again.out_of_fold, sizeof p.out_of_fold);
    assert_memory_equal(p.out_of_fold + N_FITTED, p.out_of_fold,
                        (N_ROWS - N_FITTED) * sizeof(double));

    model_file file;
    tree_model m;
    double parts[N_LEVELS];
    assert_ok(model_file_view(&file, buffer_slice(&image), "test", nullptr));
    assert_ok(tree_combiner.open(&m, &file, N_LEVELS, nullptr));
    for (int side = -1; side <= 1; side += 2) { /* The true log-odds are 4.5 either way. */
        tree_combiner.combine(&m, parts, (double[]){1.5 * side, 0, 0, 0});
        assert_near(parts[0] + parts[1] + parts[2] + parts[3], 4.5 * side, 2.5);
        assert_near(parts[0], 4.5 * side, 2.5);
    }
    for (size_t level = 1; level < N_LEVELS; level++)
        assert_true(tree_combiner.slope(&m, level) < tree_combiner.slope(&m, 0) / 3);
    model_file_close(&file);
    buffer_free(&image);
    buffer_free(&other);
}

/* Twins share a group, a label and their noise, so trees that saw one would know the other. */
TEST(scores_out_of_fold_know_nothing_of_their_group)
{
    problem p;
    make_problem(&p, 0);
    for (size_t row = 0; row < N_FITTED; row++)
        p.rows[row] = p.rows[row & ~(size_t)1];
    buffer image = fit(&p);
    size_t n_right = 0;
    for (size_t row = 0; row < N_FITTED; row++)
        n_right += (p.out_of_fold[row] > 0) == p.rows[row].machine;
    assert_in_range(n_right, 0, N_FITTED * 0.65);
    buffer_free(&image);
}

TEST(a_single_level_that_never_varies_still_fits)
{
    problem p;
    make_problem(&p, 0);
    p.t.n_levels = 1;
    for (size_t row = 0; row < N_ROWS; row++)
        p.rows[row].scores[0] = 7;
    buffer image = fit(&p);
    model_file file;
    tree_model m;
    double part;
    assert_ok(model_file_view(&file, buffer_slice(&image), "test", nullptr));
    assert_ok(tree_combiner.open(&m, &file, 1, nullptr));
    tree_combiner.combine(&m, &part, (double[]){9});
    assert_near(part, 0, 0.1);
    model_file_close(&file);
    buffer_free(&image);
}

static hld_status stop_midway(void *, size_t done, size_t total, hld_error *)
{
    assert_true(done < total);
    return done > 0 ? HLD_ERR_STOPPED : HLD_OK;
}

TEST(a_fit_can_be_stopped_and_refuses_what_it_cannot_hold_out)
{
    problem p;
    model_writer writer = {};
    hld_error err;
    make_problem(&p, 1);
    p.t.n_trials = 2;
    p.t.progress = stop_midway;
    assert_int_equal(fit_trees(&writer, p.out_of_fold, &p.t, &err), HLD_ERR_STOPPED);
    for (size_t row = 0; row < N_ROWS; row++)
        p.groups[row] = p.rows[row].machine ? 0 : row;
    assert_int_equal(fit_trees(&writer, p.out_of_fold, &p.t, &err), HLD_ERR_INPUT);
    assert_non_null(strstr(err.message, "too few groups"));
    make_problem(&p, NAN);
    assert_int_equal(fit_trees(&writer, p.out_of_fold, &p.t, &err), HLD_ERR_INPUT);
    assert_int_equal(writer.table.n, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_trees_predict_as_xgboost_does_and_split_by_the_definition),
        cmocka_unit_test(the_search_closes_in_on_a_peak),
        cmocka_unit_test(folds_keep_groups_whole_and_tables_balance_the_classes),
        cmocka_unit_test(a_fit_gives_log_odds_and_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(scores_out_of_fold_know_nothing_of_their_group),
        cmocka_unit_test(a_single_level_that_never_varies_still_fits),
        cmocka_unit_test(a_fit_can_be_stopped_and_refuses_what_it_cannot_hold_out),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
