#include "detect/tree_combiner.h"
#include "store/model_writer.h"
#include "unit.h"

#define LINK(left, level) ((left) << LINK_LEVEL_BITS | (level))

typedef struct {
    uint32_t roots[2], links[8];
    float values[8];
    double line[2], reference[3], spreads[3], slopes[3];
} sections;

/* The first tree gives 6 where levels 0 and 1 both reach 1. The second gives 2 where level 0
 * reaches 3, and otherwise -1. Level 2 is never tested. */
static const sections on_paper = {.roots = {0, 5},
                                  .links = {LINK(1, 0), 0, LINK(3, 1), 0, 0, LINK(6, 0), 0, 0},
                                  .values = {1, 0, 1, 0, 6, 3, -1, 2},
                                  .line = {2, 5},
                                  .spreads = {1, 1, 1},
                                  .slopes = {0.5, 1, 0}};

/* Opens the sections and, unless `parts` is null, combines the features. */
static hld_status combine(double *parts, const sections *s, const double *features)
{
    model_writer writer = {};
    model_writer_add(&writer, "combiner", "roots", SECTION_U32, s->roots, 2);
    model_writer_add(&writer, "combiner", "links", SECTION_U32, s->links, 8);
    model_writer_add(&writer, "combiner", "values", SECTION_F32, s->values, 8);
    model_writer_add(&writer, "combiner", "line", SECTION_F64, s->line, 2);
    model_writer_add(&writer, "combiner", "reference", SECTION_F64, s->reference, 3);
    model_writer_add(&writer, "combiner", "spreads", SECTION_F64, s->spreads, 3);
    model_writer_add(&writer, "combiner", "slopes", SECTION_F64, s->slopes, 3);
    buffer image = {};
    model_file file;
    tree_model model;
    assert_ok(model_writer_image(&image, &writer, nullptr));
    assert_ok(model_file_view(&file, buffer_slice(&image), "test", nullptr));
    hld_status status = tree_combiner.open(&model, &file, 3, nullptr);
    if (status == HLD_OK && parts)
        tree_combiner.combine(&model, parts, features);
    model_file_close(&file);
    buffer_free(&image);
    model_writer_free(&writer);
    return status;
}

TEST(parts_are_shapley_values_worked_on_paper)
{
    /* The reference has the log-odds 2 * -1 + 5, which is 1 for each level. Levels 0 and 1 halve
     * the 6 that needs both, and level 0 alone turns -1 into 2. */
    const double cases[][2][3] = {{{3, 1, 9}, {1 + 2 * (3 + 3), 1 + 2 * 3, 1}},
                                  {{3, 0.5, 9}, {1 + 2 * 3, 1, 1}},
                                  {{0.5, 1, -9}, {1, 1, 1}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double parts[3] = {};
        assert_ok(combine(parts, &on_paper, cases[i][0]));
        for (size_t level = 0; level < 3; level++)
            assert_near(parts[level], cases[i][1][level], 1e-6);
    }
}

TEST(scores_rise_with_every_feature_where_the_trees_are_flat)
{
    for (size_t level = 0; level < 3; level++) {
        double features[3] = {5, 5, 5}, low[3] = {}, high[3] = {};
        assert_ok(combine(low, &on_paper, features));
        features[level] += 1e-6;
        assert_ok(combine(high, &on_paper, features));
        assert_true(high[0] + high[1] + high[2] > low[0] + low[1] + low[2]);
    }
}

#define assert_refused(field, value)                                                               \
    do {                                                                                           \
        sections damaged = on_paper;                                                               \
        damaged.field = (value);                                                                   \
        assert_int_equal(combine(nullptr, &damaged, nullptr), HLD_ERR_MODEL);                      \
    } while (0)

TEST(trees_that_loop_or_lead_outside_are_refused)
{
    assert_refused(links[2], LINK(2, 0));
    assert_refused(links[2], LINK(4, 0));
    assert_refused(links[5], LINK(7, 0));
    assert_refused(links[5], UINT32_MAX);
    assert_refused(links[0], LINK(1, 3));
    assert_refused(roots[1], 0);
    assert_refused(roots[1], 8);
    assert_refused(roots[1], UINT32_MAX);
    assert_refused(values[4], NAN);
    assert_refused(spreads[1], 0);
    assert_refused(slopes[1], -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_shapley_values_worked_on_paper),
        cmocka_unit_test(scores_rise_with_every_feature_where_the_trees_are_flat),
        cmocka_unit_test(trees_that_loop_or_lead_outside_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
