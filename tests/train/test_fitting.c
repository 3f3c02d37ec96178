/* Each formula of training against a case small enough to work on paper. */
#include "unit.h"

#include "detect/calibration.h"
#include "train/fit_calibration.h"
#include "train/fit_combiner.h"
#include "train/fit_ratio.h"
#include "train/folds.h"
#include "train/kmeans.h"
#include "train/metrics.h"

TEST(auroc_counts_a_tie_as_half)
{
    /* Of the six pairs, the machine's text wins four, ties one and loses one. */
    outcome outcomes[] = {{.score = 1},
                          {.score = 2},
                          {.score = 0.5, .machine = false},
                          {.score = 3, .machine = true},
                          {.score = 1, .machine = true}};
    assert_near(auroc(outcomes, COUNT_OF(outcomes)), 4.5 / 6, 1e-15);
    assert_true(isnan(auroc(outcomes, 1)));
}

TEST(thresholds_are_counted_then_extrapolated)
{
    static double scores[9999];
    double thresholds[N_RATES];
    for (size_t i = 0; i < COUNT_OF(scores); i++) /* The quantiles of an exponential. */
        scores[i] = -log(1 - (double)(i + 1) / 10000);
    find_thresholds(thresholds, scores, COUNT_OF(scores));
    for (size_t i = 0; i < N_RATES; i++) {
        double exact = -log(calibration_rate(i));
        /* A rank is rounded toward the higher score, which in the tail may halve the rate. */
        assert_true(thresholds[i] >= 0.96 * exact);
        assert_true(thresholds[i] <= exact + (calibration_rate(i) >= 1e-3 ? 0.06 : log(2)));
        assert_true(i == 0 || thresholds[i] >= thresholds[i - 1]);
    }
}

TEST(a_threshold_is_interpolated_by_length_and_rate)
{
    double thresholds[2][N_RATES];
    for (size_t i = 0; i < N_RATES; i++) {
        thresholds[0][i] = -log10(calibration_rate(i));
        thresholds[1][i] = thresholds[0][i] + 10;
    }
    const calibration c = {.human = {2, (const double[]){100, 400}, nullptr},
                           .thresholds = &thresholds[0][0]};
    assert_near(calibration_threshold(&c, 50, 0.001), 3, 1e-12);
    assert_near(calibration_threshold(&c, 200, 0.002), 5 - log10(0.002), 1e-12);
    assert_near(calibration_threshold(&c, 9000, 1e-30), 20, 1e-12);
}

TEST(level_weights_give_log_odds_at_equal_priors)
{
    /* A score of 1 is four times as likely from a machine, and -1 from a person. */
    static level_scores rows[30000];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool machine = i < 10000;
        rows[i] = (level_scores){{(i % 5 != 0) == machine ? 1 : -1}, 1, machine};
    }
    level_weights fitted = fit_level_weights(rows, COUNT_OF(rows), 1, 0);
    assert_near(fitted.weights[0], log(4), 1e-3);
    assert_near(fitted.intercept, 0, 1e-3);

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i].scores[0] *= -1;
    assert_near(fit_level_weights(rows, COUNT_OF(rows), 1, 0).weights[0], 0, 0);
}

static hld_status count_epochs(void *context, size_t n_epochs, hld_error *)
{
    *(size_t *)context += n_epochs;
    return HLD_OK;
}

#define N_TEXTS ((size_t)4 * N_FOLDS)

/* Each fold has two people's texts and then two machines'. Each such pair has one feature, of value
 * 1, and the pairs take `n_features` in turn. */
static fitted_ratio fit_pairs(uint32_t n_features, double cost)
{
    uint32_t slots[N_TEXTS];
    training_text texts[N_TEXTS];
    example examples[N_TEXTS];
    for (uint32_t i = 0; i < N_TEXTS; i++) {
        slots[i] = i / 2 % n_features;
        texts[i] = (training_text){.weight = 1, .machine = i / 2 % 2, .fold = (uint8_t)(i / 4)};
        examples[i] =
            (example){.piece = {.text = i, .share = 1}, .n_slots = {1}, .slots = slots + i};
    }
    const example_set set = {.n_levels = 1,
                             .features = {{.slot_mask = 31}},
                             .texts = {.at = texts, .n = N_TEXTS},
                             .examples = {examples, N_TEXTS, N_TEXTS}};
    size_t n_epochs = 0;
    const ratio_task task = {&set, 0, cost, count_epochs, &n_epochs};
    fitted_ratio ratio;
    assert_int_equal(fit_ratio(&ratio, &task, nullptr), HLD_OK);
    assert_int_equal(n_epochs, MAX_EPOCHS);
    return ratio;
}

TEST(the_ratio_is_the_optimum_of_its_loss)
{
    /* A fit's 36 texts weigh as all 40, and by symmetry its weights are w and -w. Then
     * w^2 + 40 cost (1 - w)^2 is least at w = 40 cost / (1 + 40 cost). */
    fitted_ratio ratio = fit_pairs(2, 1.0 / 40);
    for (size_t i = 0; i < N_TEXTS; i++)
        assert_near(ratio.held_out[i], i / 2 % 2 ? 0.5 : -0.5, 0.02);
    assert_near(ratio.weights[1], 0.5, 0.02);
    assert_near(ratio.weights[3], 0, 0);
    free(ratio.weights);
    free(ratio.held_out);
}

TEST(a_held_out_score_owes_nothing_to_its_own_fold)
{
    fitted_ratio ratio = fit_pairs(N_TEXTS / 2, 1);
    assert_true(ratio.weights[1] > 0.5);
    for (size_t i = 0; i < N_TEXTS; i += 4)
        assert_near(ratio.held_out[i], ratio.held_out[i + 2], 0);
    free(ratio.weights);
    free(ratio.held_out);
}

TEST(kmeans_parts_two_directions)
{
    const float vectors[][2] = {{1, 0}, {0, 1}, {0.96f, 0.28f}, {0.28f, 0.96f}};
    const float weights[] = {1, 1, 1, 1};
    float centroids[4];
    uint32_t clusters[4];
    assert_true(kmeans(centroids, clusters, &vectors[0][0], weights, 4, 2, 2, &(clustering){}));
    assert_true(clusters[0] == clusters[2] && clusters[1] == clusters[3]);
    assert_true(clusters[0] != clusters[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auroc_counts_a_tie_as_half),
        cmocka_unit_test(thresholds_are_counted_then_extrapolated),
        cmocka_unit_test(a_threshold_is_interpolated_by_length_and_rate),
        cmocka_unit_test(level_weights_give_log_odds_at_equal_priors),
        cmocka_unit_test(the_ratio_is_the_optimum_of_its_loss),
        cmocka_unit_test(a_held_out_score_owes_nothing_to_its_own_fold),
        cmocka_unit_test(kmeans_parts_two_directions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
