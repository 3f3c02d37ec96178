#include <pthread.h>
#include <stdlib.h>

#include "hld.h"
#include "unit.h"

#define N_TEXTS 300

typedef struct {
    hld_model *model;
    hld_batch *batch;
    hld_text texts[N_TEXTS];
    pthread_t caller;
} fixture;

static const char prose[] = "It was late when we got to the station, and the last train had gone.";

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    hld_options *options = nullptr;
    int failed = !f || hld_options_new(&options, nullptr) ||
                 hld_options_set(options, "threads", "3", nullptr) ||
                 hld_model_open(SHIPPED_MODEL, nullptr, &f->model, nullptr) ||
                 hld_batch_new(f->model, options, &f->batch, nullptr);
    hld_options_free(options);
    for (size_t i = 0; !failed && i < N_TEXTS; i++)
        f->texts[i] = (hld_text){.bytes = prose, .len = i % sizeof prose};
    return failed;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    hld_batch_free(f->batch);
    hld_model_close(f->model);
    free(f);
    return 0;
}

TEST(each_row_gets_a_scorers_result)
{
    fixture *f = *state;
    const hld_result *results, *alone;
    hld_scorer *scorer;
    assert_ok(hld_scorer_new(f->model, nullptr, &scorer, nullptr));
    assert_ok(hld_batch_score(f->batch, f->texts, N_TEXTS, nullptr, &results, nullptr));
    for (size_t i = 0; i < N_TEXTS; i++) {
        assert_ok(hld_score(scorer, prose, f->texts[i].len, &alone, nullptr));
        assert_true(results[i].score == alone->score);
        assert_string_equal(results[i].reason, alone->reason);
        assert_memory_equal(results[i].levels, alone->levels, alone->n_levels * sizeof(double));
    }
    hld_scorer_free(scorer);
}

TEST(a_bad_row_gets_a_reason)
{
    fixture *f = *state;
    const hld_text texts[] = {{.fault = "missing"}, {.bytes = "\xFF", .len = 1}, {.len = 0}};
    const hld_result *results;
    assert_ok(hld_batch_score(f->batch, texts, 3, nullptr, &results, nullptr));
    assert_string_equal(results[0].reason, "missing");
    assert_non_null(strstr(results[1].reason, "UTF-8"));
    assert_true(isnan(results[0].score) && isnan(results[1].score) && isfinite(results[2].score));
    assert_ok(hld_batch_score(f->batch, nullptr, 0, nullptr, &results, nullptr));
}

static int stop_on_the_callers_thread(void *context, const hld_progress *)
{
    return pthread_equal(pthread_self(), ((fixture *)context)->caller);
}

TEST(progress_can_stop_it)
{
    fixture *f = *state;
    const hld_result *results;
    const hld_sink sink = {.progress = stop_on_the_callers_thread, .context = f};
    f->caller = pthread_self();
    assert_int_equal(hld_batch_score(f->batch, f->texts, 1, &sink, &results, nullptr),
                     HLD_ERR_STOPPED);
    assert_null(results);
    assert_ok(hld_batch_score(f->batch, f->texts, N_TEXTS, nullptr, &results, nullptr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_row_gets_a_scorers_result),
                                       cmocka_unit_test(a_bad_row_gets_a_reason),
                                       cmocka_unit_test(progress_can_stop_it)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
