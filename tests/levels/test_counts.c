#include "base/options.h"
#include "base/random.h"
#include "levels/counts.h"
#include "train/fit_counts.h"
#include "unit.h"

#define END END_OF_SEQUENCE

enum {
    A,
    B,
    C,
    D,
    N_SYMBOLS
};

/* The mean ratio of a sequence whose symbols lie in those tokens. evidence: [the last token + 1] */
static double score(double *evidence, const counting *c, const uint32_t *symbols,
                    const uint32_t *tokens, size_t n)
{
    static passage p;
    model_writer writer = {};
    buffer image = {};
    model_file file;
    void *level = calloc(1, count_level.state_size);
    assert_ok(fit_counts(&writer, "word", c, nullptr));
    assert_ok(model_writer_image(&image, &writer, nullptr));
    assert_ok(model_file_view(&file, buffer_slice(&image), "counts", nullptr));
    assert_ok(count_level.open(level, &file, "word", nullptr, nullptr));
    p.n = n ? tokens[n - 1] + 1 : 0;
    p.sequences[c->sequence] =
        (sequence){.n = n, .symbols = symbols, .tokens = tokens, .n_symbols = c->n_symbols};
    double mean = count_level.score(level, evidence, &p);
    assert_true(count_level.score(level, nullptr, &p) == mean);
    free(level);
    model_file_close(&file);
    buffer_free(&image);
    model_writer_free(&writer);
    return mean;
}

/* Human: ababc. Machine: abb, caa. With delta = 1/2, delta |V| = 2. */
static const uint32_t few_symbols[] = {A, B, A, B, C, END, A, B, B, END, C, A, A, END};
static const counting few = {.sequence = SEQUENCE_DEP,
                             .order = 2,
                             .n_symbols = N_SYMBOLS,
                             .smoothing = 0.5,
                             .symbols = few_symbols,
                             .n = COUNT_OF(few_symbols),
                             .n_human = 6};

TEST(equation_4_worked_on_paper)
{
    static const uint32_t text[] = {A, B, C, A, D, A}, tokens[] = {0, 1, 2, 3, 4, 5};
    static const struct {
        double machine, human;
    } wanted[] = {
        {3.5 / 8, 2.5 / 7}, /* a has no context. */
        {1.5 / 5, 2.5 / 4}, /* b after a: the a that ends caa counts as an occurrence. */
        {0.5 / 3, 1.5 / 4}, /* c after ab: a known context is kept, though c never followed it. */
        {1.5 / 3, 0.5 / 3}, /* a after bc: machine backs off to c; none spans its two texts. */
        {0.5 / 3, 0.5 / 4}, /* d after ca: human backs off to a. */
        {3.5 / 8, 2.5 / 7}, /* a after ad: both back off to no context. */
    };
    double evidence[6], sum = 0, mean = score(evidence, &few, text, tokens, 6);
    for (size_t i = 0; i < 6; i++) {
        sum += log(wanted[i].machine / wanted[i].human);
        assert_near(evidence[i], log(wanted[i].machine / wanted[i].human) / 6, 1e-12);
    }
    assert_near(mean, sum / 6, 1e-12);
}

TEST(a_token_has_the_evidence_of_all_its_symbols)
{
    static const uint32_t text[] = {A, B, C}, apart[] = {0, 1, 2}, joined[] = {0, 0, 2};
    double each[3], together[3] = {9, 9, 9};
    assert_true(score(each, &few, text, apart, 3) == score(together, &few, text, joined, 3));
    assert_near(together[0], each[0] + each[1], 1e-12);
    assert_true(together[1] == 0 && together[2] == each[2]);
}

TEST(an_empty_sequence_is_no_evidence)
{
    assert_true(score(nullptr, &few, nullptr, nullptr, 0) == 0);
}

static double occurrences(const counting *c, bool machine, const uint32_t *ngram, size_t length)
{
    size_t end = machine ? c->n : c->n_human, count = 0;
    for (size_t i = machine ? c->n_human : 0; i + length < end; i++)
        count += c->symbols[i] != END && memcmp(c->symbols + i, ngram, length * sizeof *ngram) == 0;
    return (double)count;
}

static double plain_probability(const counting *c, bool machine, const uint32_t *text, size_t i)
{
    size_t k = MIN(c->order, i);
    while (k > 0 && occurrences(c, machine, text + i - k, k) == 0)
        k--;
    return (occurrences(c, machine, text + i - k, k + 1) + c->smoothing) /
           (occurrences(c, machine, text + i - k, k) + c->smoothing * (double)c->n_symbols);
}

TEST(the_trie_agrees_with_searching_the_texts_at_every_order)
{
    enum {
        N_LIBRARY = 1200,
        N_TEXT = 200,
        N_KINDS = 23
    };
    uint32_t symbols[N_LIBRARY], text[N_TEXT], tokens[N_TEXT];
    uint64_t seed = 1;
    for (size_t i = 0; i < N_LIBRARY; i++) /* Two symbols are common, so long n-grams recur. */
        symbols[i] = i % 40 == 39 ? END : (uint32_t)random_below(&seed, i % 7 ? 2 : N_KINDS - 1);
    for (uint32_t i = 0; i < N_TEXT; i++) {
        text[i] = symbols[500 + i] == END ? N_KINDS - 1 : symbols[500 + i];
        tokens[i] = i;
    }
    counting c = {SEQUENCE_PIECE, 0, N_KINDS, 0.01, symbols, N_LIBRARY, N_LIBRARY / 2};
    for (; c.order <= MAX_ORDER; c.order++) {
        double evidence[N_TEXT];
        score(evidence, &c, text, tokens, N_TEXT);
        for (size_t i = 0; i < N_TEXT; i++)
            assert_near(
                (double)N_TEXT * evidence[i],
                log(plain_probability(&c, true, text, i) / plain_probability(&c, false, text, i)),
                1e-10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equation_4_worked_on_paper),
        cmocka_unit_test(a_token_has_the_evidence_of_all_its_symbols),
        cmocka_unit_test(an_empty_sequence_is_no_evidence),
        cmocka_unit_test(the_trie_agrees_with_searching_the_texts_at_every_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
