/* The groups' features, the zero-shot statistics and the loss, on cases worked on paper. */
#include "levels/statistics.h"
#include "pretrained/mhfd/loss.h"
#include "unit.h"

static passage p;
static const uint32_t places[] = {0, 1, 2, 3, 4, 5, 6, 7};

/* "The cat saw a dog" is [[the cat] saw [a dog]], and "Yes" is a tree of one word. */
TEST(measures_of_trees)
{
    static const char *const tags[] = {"DET", "NOUN", "VERB"}, *const labels[] = {"det", "ROOT",
                                                                                  "x"};
    const uint32_t heads[] = {1, 2, 2, 4, 2, 5}, of_tags[] = {0, 1, 2, 0, 1, 1};
    const uint32_t of_labels[] = {0, 2, 1, 0, 2, 1};
    p.sequences[SEQUENCE_DEP] = (sequence){6, of_labels, places, 3, labels, heads};
    p.sequences[SEQUENCE_UNIVERSAL_TAG] = (sequence){6, of_tags, places, 3, tags, heads};
    float features[N_SYNTACTIC] = {};
    assert_true(tally_syntactic((tally){.features = features}, &p));
    assert_near(features[SYNTACTIC_TREE_DEPTH], (3 + 1) / 2.0, 1e-6);
    assert_near(features[SYNTACTIC_WORD_DEPTH], (3 + 2 + 1 + 3 + 2 + 1) / 6.0, 1e-6);
    assert_near(features[SYNTACTIC_BRANCHING], (1 + 2 + 1) / 3.0, 1e-6);
    assert_near(features[SYNTACTIC_YNGVE], (3 + 2 + 1 + 1 + 0 + 0) / 6.0, 1e-6);
    assert_near(features[SYNTACTIC_FRAZIER], (2.5 + 0 + 0 + 1 + 0 + 0) / 6, 1e-6);
    for (size_t i = 0; i < 3; i++)
        assert_near(features[SYNTACTIC_RELATIONS + i], 2 / 6.0, 1e-6);
    double sum = 0, most = 0;
    for (size_t i = SYNTACTIC_NGRAMS; i < N_SYNTACTIC; i++)
        sum += features[i], most = fmax(most, features[i]);
    assert_near(sum, (5 + 4 + 3) / 6.0, 1e-6);
    assert_near(most, 2 / 6.0, 1e-6); /* DET NOUN */
}

static const prediction predictions[] = {{-1, 2, 1, 4, 1}, {-5, 3, 3, 8, 50}};

TEST(statistics_of_predictions)
{
    const double expected[N_STATISTICS] = {-3,  4, log(50) / 2, pow(log(50) / 2, 2), 2.5,      0.5,
                                           0.5, 1, 1,           6 / log(50),         -1 / 2.0, 0.5};
    const prediction_list list = {2, predictions, places};
    for (statistic_id id = 0; id < N_STATISTICS; id++) {
        assert_near(measure_statistic(nullptr, 0, id, &list), expected[id], 1e-9);
        assert_true(measure_statistic(nullptr, 0, id, &(prediction_list){}) == 0);
    }
    double evidence[2] = {};
    measure_statistic(evidence, 10, STATISTIC_LOG_PROBABILITY, &list);
    assert_near(evidence[0], 10 * 2 / 2.0, 1e-6);
    assert_near(evidence[1], -10 * 2 / 2.0, 1e-6);
}

TEST(statistics_of_words_and_sentences)
{
    const uint32_t starts = TOKEN_WORD | TOKEN_STARTS_SENTENCE, ranks[] = {1, 0, 1, 0, 20};
    const token tokens[] = {
        {0, 1, starts}, {2, 4, TOKEN_WORD}, {5, 6, TOKEN_WORD}, {6, 7, 0}, {8, 9, starts}};
    passage_start(&p, "a bb a. c", tokens, COUNT_OF(tokens));
    for (size_t i = 0; i < p.n; i++) {
        stream_of(&p, STREAM_LOWER)[i] = (uint8_t)p.text[tokens[i].start];
        stream_of(&p, STREAM_RANK)[i] = ranks[i];
    }
    float features[N_STATISTICAL] = {};
    tally_statistical((tally){.features = features}, &p);
    const double expected[] = {
        1.5 * M_LN2, log(4), (2 * log(3) + log(6)) / 3, 0.75, 0.5, 0.5, log(20) / 4, 0.25, 1.25,
        2,           1};
    static_assert(STATISTICAL_WORD_ENTROPY + COUNT_OF(expected) == N_STATISTICAL);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(features[STATISTICAL_WORD_ENTROPY + i], expected[i], 1e-6);
}

/* Two machine texts at right angles, and a human one opposite the first. All logits are 0, but for
 * one group's of one text; and only the first text's groups are alike. */
TEST(each_term_of_the_loss)
{
    head h = {.encoder_width = 2, .statistical = true};
    head_lay_out(&h, nullptr);
    fusion f = {};
    assert_true(fusion_start(&f, &h, 3));
    const float means[3][2] = {{2, 0}, {0, 3}, {-1, 0}};
    for (size_t text = 0; text < 3; text++)
        memcpy(features_in(f.inputs, &f, h.groups, text) + SEMANTIC_MEAN, means[text],
               sizeof *means);
    vector_in(f.vectors, &f, 0, 0)[0] = 1;
    vector_in(f.vectors, &f, 1, 0)[0] = vector_in(f.vectors, &f, 1, 0)[1] = 1;
    f.logits[3] = logf(3);
    const passage_example batch[] = {
        {.weight = 1, .machine = true}, {.weight = 1, .machine = true}, {.weight = 1}};

    assert_near(find_loss(&f, batch, &(loss_weights){0, 0, 0, 1}).total, M_LN2, 1e-6);
    assert_near(find_loss(&f, batch, &(loss_weights){1, 0, 0, 0.5}).total,
                M_LN2 + (log(1 + exp(-2)) + log(2)) / 3, 1e-6);
    assert_near(find_loss(&f, batch, &(loss_weights){0, 1, 0, 1}).total, M_LN2 + 0.25 * 0.25 / 6,
                1e-6);
    assert_near(find_loss(&f, batch, &(loss_weights){0, 0, 1, 1}).total, M_LN2 + 0.5 / 3, 1e-6);
    free(f.memory.at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measures_of_trees),
        cmocka_unit_test(statistics_of_predictions),
        cmocka_unit_test(statistics_of_words_and_sentences),
        cmocka_unit_test(each_term_of_the_loss),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
