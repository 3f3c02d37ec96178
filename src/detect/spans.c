#include "detect/spans.h"

#include <math.h>

#include "base/error.h"
#include "detect/combining.h"
#include "detect/screen.h"
#include "text/sentences.h"

/* The search's share of the rate rises from none to its greatest between these lengths in tokens.
 */
#define SEARCH_FROM 200.0
#define SEARCH_FULLY_FROM 1000.0
#define GREATEST_SEARCH_SHARE 0.6

/* A stretch's ends are chosen to favour it, so it has more chances than would fit in the text side
 * by side. On joined human texts of the training corpora, about this many times more. */
#define CHANCES_PER_PLACE 3

#define FEWEST_TOKENS_FOR_CONTRAST 1000

/* Scores are named by the share of human passages that pass them, so that they suit any model. One
 * passage of several may hold just an end of a stretch, and so is suspected sooner. */
#define SUSPECT_RATE 0.05
#define SUSPECT_RATE_AMONG_OTHERS 0.3
#define NEUTRAL_RATE 0.05

/* The length at which a passage's evidence is taken at face value. */
#define TYPICAL_WORDS 300
#define TYPICAL_TOKENS 350.0

/* What a change of author costs, as a share of the way from the human median to the neutral score.
 */
#define CHANGE_COST 0.25

/* In a text that is flagged as a whole, the chance of marking a person's stretch too. */
#define MARKING_RATE 0.15

static double threshold(const span_finder *f, size_t words, double rate)
{
    return calibration_threshold(&f->analysis->model->calibration, words, rate);
}

hld_status spans_start(span_finder *f, analysis *a, double fpr, hld_error *err)
{
    double progress = ((double)a->list.tokens.n - SEARCH_FROM) / (SEARCH_FULLY_FROM - SEARCH_FROM);
    f->analysis = a;
    f->search_rate = fpr * GREATEST_SEARCH_SHARE * fmin(fmax(progress, 0), 1);
    f->whole_threshold = threshold(f, a->list.n_words, fpr - f->search_rate);
    f->suspect_score = f->search_rate == 0 ? f->whole_threshold
                                           : threshold(f, TYPICAL_WORDS,
                                                       a->list.tokens.n > PASSAGE_CAPACITY
                                                           ? SUSPECT_RATE_AMONG_OTHERS
                                                           : SUSPECT_RATE);
    f->any_suspect = false;
    f->quick_score = 0;
    f->sentences.n = f->found.n = f->n_words = 0;
    /* At most one for each token, and one to mark the end. Untouched room costs nothing. */
    return array_reserve(&f->sentences, a->list.tokens.n + 1) ? HLD_OK : fail_memory(err);
}

/* A sentence's evidence. One in another language can be no part of a span.
 * evidence: [n_levels][PASSAGE_CAPACITY] */
static double weigh_sentence(const span_finder *f, passage *p, const double *evidence, size_t first,
                             size_t end)
{
    composition c = {};
    add_composition(&c, p, first, end);
    if (is_clearly_foreign(&c))
        return -INFINITY;
    double sum = 0;
    for (size_t level = 0; level < f->analysis->model->n_levels; level++)
        for (size_t i = first; i < end; i++)
            sum += evidence[level * PASSAGE_CAPACITY + i];
    return sum;
}

void spans_observe(span_finder *f, passage *p, double score)
{
    bool suspect = score > f->suspect_score;
    f->quick_score += p->quick_score * (double)p->n / (double)f->analysis->list.tokens.n;
    if (!suspect && p->n == f->analysis->list.tokens.n)
        return;
    f->any_suspect |= suspect;
    double evidence[MAX_LEVELS * PASSAGE_CAPACITY], parts[MAX_LEVELS];
    if (suspect)
        score_passage(parts, evidence, f->analysis->model, p, PASSAGE_CAPACITY);

    /* A token's evidence falls with the root of its passage's length. */
    double scale = sqrt((double)p->n / TYPICAL_TOKENS);
    double neutral = threshold(f, TYPICAL_WORDS, NEUTRAL_RATE) / TYPICAL_TOKENS;
    size_t offset = (size_t)(p->tokens - f->analysis->list.tokens.at);
    for (size_t first = 0, end; first < p->n; first = end) {
        end = sentence_end(p->tokens, first, p->n);
        double n = (double)(end - first);
        double sum =
            suspect ? weigh_sentence(f, p, evidence, first, end) : score * n / (double)p->n;
        f->sentences.at[f->sentences.n++] = (sentence){
            .first = (uint32_t)(offset + first), .leaning = (float)(scale * sum - neutral * n)};
    }
}

/* Viterbi: the labels that gain most leaning for the machine's sentences, less the changes. */
static void label_sentences(sentence *sentences, size_t n, double change_cost)
{
    double person = 0, machine = 0;
    for (sentence *s = sentences; s < sentences + n; s++) {
        s->came_from_machine[0] = machine - change_cost > person;
        s->came_from_machine[1] = machine >= person - change_cost;
        double to_person = fmax(person, machine - change_cost);
        machine = fmax(machine, person - change_cost) + s->leaning;
        person = to_person;
    }
    bool is_machine = machine > person;
    for (size_t i = n; i-- > 0;) {
        sentences[i].machine = is_machine;
        is_machine = sentences[i].came_from_machine[is_machine];
    }
}

static bool add_span(span_finder *f, size_t first, size_t end, double score)
{
    const token *tokens = f->analysis->list.tokens.at;
    hld_token source = analysis_source(f->analysis, &tokens[first], &tokens[end - 1]);
    f->n_words += count_words(tokens + first, end - first);
    return array_push(&f->found, (hld_span){source.start, source.end, score});
}

typedef struct {
    size_t n, words;
    double score, quick_score; /* The first is -INFINITY where it would get no verdict. */
} stretch;

/* An encoder's scores are bounded, and a few people's passages reach the bound. At rates as low as
 * this one it only blurs, so a deep model leaves the test to its quick levels. */
static bool stands_out(const span_finder *f, stretch s, double rate)
{
    const hld_model *model = f->analysis->model;
    bool is_deep = model->cascade.n_levels > 0;
    double own = is_deep ? s.quick_score : s.score, whole = is_deep ? f->quick_score : f->score;
    double n_all = (double)f->analysis->list.tokens.n, n_other = n_all - (double)s.n;
    double usual = (whole * n_all - own * (double)s.n) / n_other;
    double uncertainty = sqrt(1 + PASSAGE_TOKENS / n_other);
    const calibration *c = is_deep ? &model->cascade.calibration : &model->calibration;
    return own > usual + uncertainty * calibration_contrast(c, s.words, rate);
}

/* Some kinds of writing score high throughout, and over many places those set the rate. Beside
 * enough other text, a stretch is therefore judged by how far it stands out from that text. It must
 * still be one that would be flagged alone, so that a change of register is not enough. */
static bool passes(const span_finder *f, stretch s)
{
    size_t n_all = f->analysis->list.tokens.n;
    double rate = f->flagged ? MARKING_RATE : f->search_rate;
    double rate_here = rate * (double)s.n / (CHANCES_PER_PLACE * (double)n_all);
    if (f->flagged || n_all - s.n < FEWEST_TOKENS_FOR_CONTRAST)
        return s.score > threshold(f, s.words, rate_here);
    return s.score > threshold(f, s.words, rate) && stands_out(f, s, rate_here);
}

/* As a text of its own. */
static stretch score_stretch(const span_finder *f, size_t first, size_t end, size_t words)
{
    analysis *a = f->analysis;
    if (end - first == a->list.tokens.n)
        return (stretch){end - first, words, f->score, f->quick_score};
    stretch s = {end - first, words, -INFINITY, 0};
    double means[MAX_LEVELS] = {}, features[MAX_LEVELS], parts[MAX_LEVELS];
    composition c = {};
    analysis_select(a, first, end);
    for (passage *p; (p = analysis_next(a)) != nullptr;) {
        add_composition(&c, p, 0, p->n);
        measure_passage(features, nullptr, a->model, p, 0);
        double share = (double)p->n / (double)s.n;
        s.quick_score += share * p->quick_score;
        for (size_t level = 0; level < a->model->n_levels; level++)
            means[level] += share * features[level];
    }
    if (is_assessable(&c, words))
        s.score = combine_levels(parts, nullptr, a->model, means, 0, 0);
    return s;
}

/* Keeps a stretch if it passes. */
static bool try_stretch(span_finder *f, size_t first, size_t end)
{
    const analysis *a = f->analysis;
    size_t words = count_words(a->list.tokens.at + first, end - first);
    if (words < fewest_words(a->clean.by_characters))
        return true;
    const stretch s = score_stretch(f, first, end, words);
    return !passes(f, s) || add_span(f, first, end, s.score);
}

hld_status spans_find(span_finder *f, double score, hld_error *err)
{
    size_t n_tokens = f->analysis->list.tokens.n, n = f->sentences.n;
    bool flagged = f->flagged = score > f->whole_threshold, ok = true;
    f->score = score;
    if (f->any_suspect && (flagged || f->search_rate > 0)) {
        sentence *sentences = f->sentences.at;
        double spread =
            threshold(f, TYPICAL_WORDS, NEUTRAL_RATE) - threshold(f, TYPICAL_WORDS, 0.5);
        label_sentences(sentences, n, CHANGE_COST * spread);
        sentences[n] = (sentence){.first = (uint32_t)n_tokens};
        for (size_t first = 0, end = 0; ok && first < n; first = ++end) {
            while (sentences[end].machine)
                end++;
            if (end > first && !(flagged && end - first == n))
                ok = try_stretch(f, sentences[first].first, sentences[end].first);
        }
    }
    if (ok && flagged && f->found.n == 0)
        ok = add_span(f, 0, n_tokens, score);
    return ok ? HLD_OK : fail_memory(err);
}

void span_finder_free(span_finder *f)
{
    free(f->sentences.at);
    free(f->found.at);
}
