/* The public header, as a caller uses it. */
#include "unit.h"

#include <stdlib.h>

#include "hld.h"

static hld_model *model;

TEST(a_text_needs_no_terminator_and_offsets_are_bytes)
{
    hld_options *options;
    hld_scorer *scorer;
    const hld_result *result;
    assert_ok(hld_options_new(&options, nullptr));
    assert_ok(hld_options_set(options, "explain", "true", nullptr));
    assert_ok(hld_scorer_new(model, options, &scorer, nullptr));
    hld_options_free(options);

    const char given[] = "caf\u00e9 au lait";
    char *text = malloc(sizeof given - 1); /* On the heap, where a sanitizer guards its end. */
    assert_non_null(text);
    assert_ok(hld_score(scorer, memcpy(text, given, sizeof given - 1), sizeof given - 1, &result,
                        nullptr));
    assert_int_equal(result->n_tokens, 3);
    assert_int_equal(result->tokens[1].start, 6);
    assert_int_equal(result->n_levels, hld_model_level_count(model));
    assert_string_equal(hld_verdict_name(result->verdict), "cannot-assess");
    double score = result->score;

    hld_error err;
    assert_int_equal(hld_score(scorer, text, 4, &result, &err), HLD_ERR_INPUT);
    assert_non_null(strstr(err.message, "UTF-8"));
    assert_int_equal(hld_score(scorer, text, HLD_MAX_TEXT_BYTES + 1, &result, nullptr),
                     HLD_ERR_INPUT);
    assert_ok(hld_score(scorer, nullptr, 0, &result, nullptr));
    assert_ok(hld_score(scorer, text, sizeof given - 1, &result, nullptr));
    assert_near(result->score, score, 0);
    free(text);
    hld_scorer_free(scorer);
}

static int refuse(void *context, const char *, size_t len)
{
    *(size_t *)context += len;
    return 1;
}

TEST(a_sink_can_stop_a_job)
{
    size_t n_written = 0;
    const char *inputs[] = {SOURCE_DIR "/examples", SOURCE_DIR "/no such file"};
    hld_job job = {.inputs = inputs, .n_inputs = 2};
    assert_ok(hld_detect(model, &job, nullptr));
    assert_int_equal(job.unreadable, 1);
    job.sink = (hld_sink){.write = refuse, .context = &n_written};
    assert_int_equal(hld_annotate(model, &job, nullptr), HLD_ERR_STOPPED);
    assert_true(n_written > 0);
}

TEST(failures_leave_no_handle_and_null_can_be_freed)
{
    hld_model *missing = model;
    assert_int_equal(hld_model_open(SOURCE_DIR "/LICENSE", nullptr, &missing, nullptr),
                     HLD_ERR_MODEL);
    assert_null(missing);
    hld_model_close(nullptr);
    hld_scorer_free(nullptr);
    hld_options_free(nullptr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_text_needs_no_terminator_and_offsets_are_bytes),
        cmocka_unit_test(a_sink_can_stop_a_job),
        cmocka_unit_test(failures_leave_no_handle_and_null_can_be_freed),
    };
    if (hld_model_open(SHIPPED_MODEL, nullptr, &model, nullptr) != HLD_OK)
        return 1;
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    hld_model_close(model);
    return failed;
}
