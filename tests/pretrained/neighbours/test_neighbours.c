#include "base/hash.h"
#include "base/options.h"
#include "base/random.h"
#include "pretrained/dense/bytes.h"
#include "pretrained/neighbours/fit_datastore.h"
#include "pretrained/neighbours/level.h"
#include "train/kmeans.h"
#include "unit.h"

/* Unit vectors in a plane, which bytes hold exactly. */
static const embedding east = {(const int8_t[]){100, 0}, 0.01f},
                       north = {(const int8_t[]){0, 100}, 0.01f},
                       between = {(const int8_t[]){60, 80}, 0.01f};

static datastore fit(stored_window *windows, size_t n, size_t width, size_t n_lists)
{
    datastore d;
    assert_ok(fit_datastore(&d, &(datastore_source){windows, n, width, n_lists, 0}, nullptr));
    return d;
}

TEST(equal_contexts_are_merged_and_their_targets_averaged)
{
    stored_window windows[] = {{1, east, east}, {2, north, between}, {1, east, north}};
    datastore d = fit(windows, 3, 2, 1);
    neighbour found[4];
    assert_int_equal(datastore_search(found, &d, east, 4, 8), 2);
    assert_near(found[0].cosine, 1, 1e-6);
    assert_near(found[1].cosine, 0, 1e-6);
    assert_near(cosine(embedding_at(d.targets, found[0].entry, 2), east, 2), sqrt(0.5), 1e-6);
    assert_near(cosine(embedding_at(d.targets, found[1].entry, 2), east, 2), 0.6, 0.004);
    fitted_datastore_free(&d);
}

TEST(no_list_is_left_empty)
{
    stored_window windows[] = {{1, east, east}, {2, east, east}, {3, east, east}, {4, east, east}};
    datastore d = fit(windows, 4, 2, 100);
    neighbour found[4];
    assert_int_equal(d.n_lists, 1);
    assert_int_equal(datastore_search(found, &d, north, 4, 1), 4);
    fitted_datastore_free(&d);
}

enum {
    WIDTH = 24,
    N_STORED = 1000,
    N_QUERIES = 40,
    N_CLUSTERS = 20,
    N_WANTED = 4
};

static stored_window clustered[N_STORED + N_QUERIES];

static void fill_clusters(void)
{
    static int8_t bytes[COUNT_OF(clustered)][WIDTH];
    uint64_t noise = N_CLUSTERS;
    for (size_t i = 0; i < COUNT_OF(clustered); i++) {
        float vector[WIDTH];
        uint64_t centre = i % N_CLUSTERS;
        for (size_t d = 0; d < WIDTH; d++)
            vector[d] = (float)(random_normal(&centre) + 0.6 * random_normal(&noise));
        make_unit(vector, WIDTH);
        embedding e = {bytes[i], round_to_bytes(bytes[i], vector, WIDTH, INT8_MAX)};
        clustered[i] = (stored_window){hash_bytes(&i, sizeof i), e, e};
    }
}

/* The share of the true neighbours that are found, each in its place. */
static double share_in_place(const datastore *d, size_t n_probes)
{
    size_t n_right = 0;
    for (size_t q = N_STORED; q < COUNT_OF(clustered); q++) {
        neighbour found[N_WANTED];
        embedding query = clustered[q].context;
        size_t n_found = datastore_search(found, d, query, N_WANTED, n_probes);
        for (size_t m = 0; m < n_found; m++) {
            float target = cosine(query, embedding_at(d->targets, found[m].entry, WIDTH), WIDTH);
            assert_near(target, found[m].cosine, 0.01); /* Each target is its context. */
            size_t n_nearer = 0;
            for (size_t i = 0; i < N_STORED; i++)
                n_nearer += cosine(query, clustered[i].context, WIDTH) > found[m].cosine;
            n_right += n_nearer == m;
        }
    }
    return (double)n_right / (N_QUERIES * N_WANTED);
}

TEST(reading_every_list_is_exact_and_reading_a_few_nearly_so)
{
    static const size_t lists[] = {1, 7, 0}; /* 7 are fitted to a sample, and 0 gives 126. */
    fill_clusters();
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        datastore d = fit(clustered, N_STORED, WIDTH, lists[i]);
        assert_int_equal(d.n, N_STORED);
        assert_true(share_in_place(&d, d.n_lists) == 1);
        assert_true(share_in_place(&d, 8) > 0.95);
        assert_true(lists[i] > 0 || (d.n_lists > 120 && share_in_place(&d, 1) < 0.9));
        fitted_datastore_free(&d);
    }
}

TEST(equations_5_and_6_worked_on_paper)
{
    /* The contexts' exponentials are 3 and 1, and the targets' are 2 and 8. */
    const double contexts[] = {0.5 * log(3), 0}, targets[] = {0.25 * log(2), 0.25 * log(8)};
    interpolation how = {KERNEL_SOFTMAX, .context_temperature = 0.5, .target_temperature = 0.25};
    assert_near(log_probability(&how, contexts, targets, 2), log(0.75 * 0.2 + 0.25 * 0.8), 1e-12);
    how.kernel = KERNEL_UNNORMALISED;
    assert_near(log_probability(&how, contexts, targets, 2), log(0.75 * 2 + 0.25 * 8), 1e-12);
    how.kernel = KERNEL_JOINT;
    assert_near(log_probability(&how, contexts, targets, 2), log(3 * 2 + 1 * 8), 1e-12);
}

TEST(the_least_temperatures_do_not_overflow)
{
    const double contexts[] = {1, -1}, targets[] = {-1, 1};
    const interpolation how = {KERNEL_SOFTMAX, LEAST_TEMPERATURE, LEAST_TEMPERATURE};
    assert_near(log_probability(&how, contexts, targets, 2), log(2) - 2 / LEAST_TEMPERATURE, 1e-9);
}

static void write_level(model_writer *writer, stored_window *human, stored_window *machine)
{
    model_writer_add_text(writer, "semantic", "kernel", "joint");
    model_writer_add_number(writer, "semantic", "context-temperature", 0.5);
    model_writer_add_number(writer, "semantic", "target-temperature", 0.25);
    model_writer_add_number(writer, "semantic", "neighbours", 4);
    model_writer_add_number(writer, "semantic", "probes", 8);
    model_writer_add_number(writer, "semantic", "width", 2);
    for (int is_machine = 0; is_machine < 2; is_machine++) {
        datastore d = fit(is_machine ? machine : human, 1, 2, 0);
        datastore_write(writer, "semantic", is_machine, &d);
        fitted_datastore_free(&d);
    }
}

TEST(the_level_is_the_mean_ratio_laid_on_the_targets)
{
    static passage p = {.n = 5};
    model_writer writer = {};
    buffer image = {};
    model_file file;
    void *level = calloc(1, neighbour_level.state_size);
    write_level(&writer, &(stored_window){1, east, east}, &(stored_window){1, north, north});
    assert_ok(model_writer_image(&image, &writer, nullptr));
    assert_ok(model_file_view(&file, buffer_slice(&image), "neighbours", nullptr));
    assert_ok(neighbour_level.open(level, &file, "semantic", nullptr, nullptr));
    double evidence[5] = {9, 9, 9, 9, 9};
    assert_true(neighbour_level.score(level, evidence, &p) == 0);

    /* The ratios are (0.8 - 0.6) / 0.5 + 1 / 0.25 = 4.4, and -1 / 0.5 + 0.2 / 0.25 = -1.2. */
    const float scales[] = {0.01f, 0.01f};
    p.windows = (window_list){.n = 2,
                              .width = 2,
                              .contexts = {(const int8_t[]){60, 80, 100, 0}, scales},
                              .targets = {(const int8_t[]){0, 100, 60, 80}, scales},
                              .tokens = (const token_range[]){{1, 3}, {2, 5}}};
    assert_near(neighbour_level.score(level, evidence, &p), 1.6, 1e-6);
    const double wanted[] = {0, 1.1, 1.1 - 0.2, -0.2, -0.2};
    for (size_t i = 0; i < 5; i++)
        assert_near(evidence[i], wanted[i], 1e-6);
    free(level);
    model_file_close(&file);
    buffer_free(&image);
    model_writer_free(&writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_contexts_are_merged_and_their_targets_averaged),
        cmocka_unit_test(no_list_is_left_empty),
        cmocka_unit_test(reading_every_list_is_exact_and_reading_a_few_nearly_so),
        cmocka_unit_test(equations_5_and_6_worked_on_paper),
        cmocka_unit_test(the_least_temperatures_do_not_overflow),
        cmocka_unit_test(the_level_is_the_mean_ratio_laid_on_the_targets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
