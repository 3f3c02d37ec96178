#include "detect/spans.h"

#include <math.h>

#include "base/error.h"
#include "detect/screen.h"

/* The scores below are named by the share of human passages that pass them, so that they suit any
 * model. A passage over the first is looked at closely; a sentence leans about the second. */
#define SUSPECT_RATE 0.3
#define NEUTRAL_RATE 0.05

/* The length at which a passage's evidence is taken at face value. */
#define TYPICAL_WORDS 300
#define TYPICAL_TOKENS 350.0

/* What a change of author costs, as a share of the way from the human median to the neutral score.
 */
#define CHANGE_COST 0.25

/* In a text that is flagged as a whole, the chance of marking a person's stretch too. */
#define MARKING_RATE 0.05

static double threshold(const span_finder *f, size_t words, double rate)
{
    return calibration_threshold(&f->analysis->model->calibration, words, rate);
}

static double whole_text_threshold(const span_finder *f)
{
    return threshold(f, f->analysis->list.n_words, f->searching ? f->fpr / 2 : f->fpr);
}

hld_status spans_start(span_finder *f, analysis *a, double fpr, hld_error *err)
{
    f->analysis = a;
    f->fpr = fpr;
    f->searching = a->list.tokens.n > PASSAGE_CAPACITY;
    f->any_suspect = false;
    f->sentences.n = f->found.n = f->n_words = 0;
    /* At most one for each token, and one to mark the end. Untouched room costs nothing. */
    return array_reserve(&f->sentences, a->list.tokens.n + 1) ? HLD_OK : fail_memory(err);
}

void spans_observe(span_finder *f, passage *p, double score)
{
    bool suspect = score > (f->searching ? threshold(f, TYPICAL_WORDS, SUSPECT_RATE)
                                         : whole_text_threshold(f));
    if (!suspect && !f->searching)
        return;
    f->any_suspect |= suspect;
    const hld_model *model = f->analysis->model;
    double evidence[MAX_LEVELS * PASSAGE_CAPACITY], parts[MAX_LEVELS];
    if (suspect)
        score_passage(parts, evidence, model, p, PASSAGE_CAPACITY);

    /* A token's evidence falls with the root of its passage's length. */
    double scale = sqrt((double)p->n / TYPICAL_TOKENS);
    double neutral = threshold(f, TYPICAL_WORDS, NEUTRAL_RATE) / TYPICAL_TOKENS;
    size_t first = (size_t)(p->tokens - f->analysis->list.tokens.at);
    for (size_t i = 0; i < p->n; i++) {
        if (i == 0 || p->tokens[i].flags & TOKEN_STARTS_SENTENCE)
            f->sentences.at[f->sentences.n++] = (sentence){.first = (uint32_t)(first + i)};
        double amount = suspect ? 0 : score / (double)p->n;
        for (size_t level = 0; suspect && level < model->n_levels; level++)
            amount += evidence[level * PASSAGE_CAPACITY + i];
        f->sentences.at[f->sentences.n - 1].leaning += (float)(scale * amount - neutral);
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

/* Scores a stretch as a text of its own, and keeps it if that would be flagged at `rate`. */
static bool try_stretch(span_finder *f, size_t first, size_t end, double rate)
{
    analysis *a = f->analysis;
    size_t words = count_words(a->list.tokens.at + first, end - first);
    if (words < MIN_WORDS)
        return true;
    double score = 0, parts[MAX_LEVELS];
    composition c = {0};
    analysis_select(a, first, end);
    for (passage *p; (p = analysis_next(a)) != NULL;) {
        add_composition(&c, p);
        score += (double)p->n / (double)(end - first) * score_passage(parts, NULL, a->model, p, 0);
    }
    double places = (double)a->list.tokens.n / (double)MIN(end - first, PASSAGE_TOKENS);
    if (screen(&c) != SCREEN_PROSE || score <= threshold(f, words, rate / places))
        return true;
    return add_span(f, first, end, score);
}

hld_status spans_find(span_finder *f, double score, hld_error *err)
{
    size_t n_tokens = f->analysis->list.tokens.n, n = f->sentences.n;
    bool flagged = score > whole_text_threshold(f), ok = true;
    if (f->any_suspect) {
        sentence *sentences = f->sentences.at;
        double spread =
            threshold(f, TYPICAL_WORDS, NEUTRAL_RATE) - threshold(f, TYPICAL_WORDS, 0.5);
        label_sentences(sentences, n, CHANGE_COST * spread);
        sentences[n] = (sentence){.first = (uint32_t)n_tokens};
        for (size_t first = 0, end = 0; ok && first < n; first = ++end) {
            while (sentences[end].machine)
                end++;
            if (end > first && !(flagged && end - first == n))
                ok = try_stretch(f, sentences[first].first, sentences[end].first,
                                 flagged ? MARKING_RATE : f->fpr / 2);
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
