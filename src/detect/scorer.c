/* Scores one text: each passage at each level, then the verdict. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "detect/combining.h"
#include "detect/screen.h"
#include "detect/spans.h"
#include "text/characters.h"
#include "text/ignored.h"
#include "text/listings.h"
#include "text/sentences.h"

/* A flagged text is `machine` from this share of its words, and `mixed` below it. */
#define MACHINE_FRACTION 0.8

#define LONGEST_USUAL_WORD ((size_t)16) /* Bytes. */
#define ENOUGH_CHARACTERS_TO_TELL 30

/* Beside this many times as much in blocks, a short stretch of prose clears nothing. */
#define MOST_BLOCK_WORDS_PER_WORD 2
#define ENOUGH_WORDS_BESIDE_BLOCKS 1000

struct hld_scorer {
    const hld_model *model;
    hld_scorer *next; /* For the model's next. */
    bool in_other_language;
    double fpr;
    bool explain;
    analysis analysis;
    span_finder spans;
    ignored_text ignored;

    hld_result result;
    double levels[MAX_LEVELS], features[MAX_LEVELS], attention[MAX_LEVELS];
    char reason[192];
    omission_list omissions;
    ARRAY(hld_token) tokens, sentences;
    ARRAY(double) evidence, passage_levels;
    ARRAY(hld_passage) passages;
};

const char *hld_verdict_name(hld_verdict verdict)
{
    static const char *const names[] = {[HLD_CANNOT_ASSESS] = "cannot-assess",
                                        [HLD_NO_EVIDENCE] = "no-evidence",
                                        [HLD_MIXED] = "mixed",
                                        [HLD_MACHINE] = "machine"};
    return (size_t)verdict < COUNT_OF(names) ? names[verdict] : nullptr;
}

static hld_status new_scorer(hld_scorer **out, const hld_model *model, const hld_options *options,
                             hld_error *err)
{
    hld_scorer *s = *out = malloc(sizeof *s);
    if (!s)
        return fail_memory(err);
    *s = (hld_scorer){
        .model = model, .fpr = options->fpr, .explain = options->explain, .analysis.model = model};
    if (!options->ignore_text)
        return HLD_OK;
    s->analysis.list.ignored = &s->ignored;
    return ignored_text_set(&s->ignored, slice_of(options->ignore_text), err);
}

hld_status hld_scorer_new(const hld_model *model, const hld_options *options, hld_scorer **out,
                          hld_error *err)
{
    for (hld_scorer **place = out; model; model = model->next, place = &(*place)->next) {
        hld_status status = new_scorer(place, model, options_or_defaults(options), err);
        if (status != HLD_OK) {
            hld_scorer_free(*out);
            *out = nullptr;
            return status;
        }
    }
    return HLD_OK;
}

void hld_scorer_free(hld_scorer *scorer)
{
    for (hld_scorer *next; scorer; scorer = next) {
        next = scorer->next;
        analysis_free(&scorer->analysis);
        span_finder_free(&scorer->spans);
        ignored_text_free(&scorer->ignored);
        free(scorer->omissions.at);
        free(scorer->tokens.at);
        free(scorer->sentences.at);
        free(scorer->evidence.at);
        free(scorer->passage_levels.at);
        free(scorer->passages.at);
        free(scorer);
    }
}

static void report_passage(hld_scorer *s, const passage *p, double score, const double *parts)
{
    size_t number = s->result.n_passages++, n_levels = s->model->n_levels;
    hld_token source = analysis_source(&s->analysis, p->tokens, p->tokens + p->n - 1);
    double *levels = s->passage_levels.at + number * n_levels;
    memcpy(levels, parts, n_levels * sizeof *parts);
    s->passages.at[number] = (hld_passage){source.start, source.end, score, levels};
}

/* A text's features are the means of its passages', weighted by their tokens. */
static void add_passage(hld_scorer *s, passage *p)
{
    size_t n_tokens = s->analysis.list.tokens.n;
    double *evidence =
        s->explain ? s->evidence.at + (p->tokens - s->analysis.list.tokens.at) : nullptr;
    double share = (double)p->n / (double)n_tokens, features[MAX_LEVELS], parts[MAX_LEVELS];
    measure_passage(features, evidence, s->model, p, n_tokens);
    for (size_t level = 0; level < s->model->n_levels; level++) {
        s->features[level] += share * features[level];
        auto attention = s->model->levels[level].kind->attention;
        if (attention) {
            s->attention[level] += share * attention(s->model->levels[level].state, p);
            s->result.attention = s->attention;
        }
        for (size_t i = 0; evidence && i < p->n; i++)
            evidence[level * n_tokens + i] *= share;
    }
    double score = combine_levels(parts, nullptr, s->model, features, 0, 0);
    if (s->explain)
        report_passage(s, p, score, parts);
    spans_observe(&s->spans, p, score);
}

static size_t count_omitted_words(const token_list *list)
{
    size_t n = 0;
    for (size_t kind = 0; kind < COUNT_OF(list->n_omitted_words); kind++)
        n += list->n_omitted_words[kind];
    return n;
}

static hld_status report_omissions(hld_scorer *s, hld_error *err)
{
    const token_list *list = &s->analysis.list;
    if (!array_resize(&s->omissions, list->omissions.n))
        return fail_memory(err);
    for (size_t i = 0; i < list->omissions.n; i++) {
        hld_omission block = list->omissions.at[i];
        hld_token source = source_range(&s->analysis.clean, block.start, block.end);
        s->omissions.at[i] = (hld_omission){source.start, source.end, block.kind};
    }
    size_t omitted = count_omitted_words(list);
    s->result.omitted_fraction = omitted ? (double)omitted / (double)(omitted + list->n_words) : 0;
    s->result.n_omissions = s->omissions.n;
    s->result.omissions = s->omissions.at;
    return HLD_OK;
}

/* So that an essay set as a quotation does not earn "no-evidence". Null if enough is left. */
static const char *find_little_left(hld_scorer *s)
{
    static const char *const names[] = {[HLD_QUOTATION] = "block quotations",
                                        [HLD_REFERENCES] = "references and notes",
                                        [HLD_CODE] = "code",
                                        [HLD_TABLE] = "tables",
                                        [HLD_IGNORED] = "the text to ignore"};
    const token_list *list = &s->analysis.list;
    size_t words = list->n_words, omitted = count_omitted_words(list), largest = 0;
    size_t in_blocks = omitted - list->n_omitted_words[HLD_IGNORED];
    bool too_short = words < fewest_words(s->analysis.clean.by_characters);
    if (too_short
            ? omitted <= words
            : in_blocks <= MOST_BLOCK_WORDS_PER_WORD * words || words >= ENOUGH_WORDS_BESIDE_BLOCKS)
        return nullptr;
    for (size_t kind = 0; kind < (too_short ? COUNT_OF(names) : HLD_IGNORED); kind++)
        largest = list->n_omitted_words[kind] > list->n_omitted_words[largest] ? kind : largest;
    snprintf(s->reason, sizeof s->reason,
             "mostly %s: only %zu of %zu words are left to score; if the rest is the author's "
             "prose, check it as plain paragraphs",
             names[largest], words, words + omitted);
    return s->reason;
}

/* Why the text gets no verdict, or null. */
static const char *find_reason(hld_scorer *s, const composition *c)
{
    const analysis *a = &s->analysis;
    screening found = is_listing(buffer_slice(&a->clean.bytes), &a->list.omissions)
                          ? SCREEN_TECHNICAL
                          : screen(c);
    if (found == SCREEN_PROSE)
        s->result.language = s->model->language;
    bool by_characters = a->clean.by_characters;
    size_t words = s->result.words, fewest = fewest_words(by_characters);
    if (words < fewest && find_little_left(s))
        return s->reason;
    /* A few words may show no language, and a script without spaces may show few words. */
    if (words < fewest && (by_characters ? words < ENOUGH_CHARACTERS_TO_TELL
                                         : a->clean.bytes.n < fewest * LONGEST_USUAL_WORD))
        found = SCREEN_PROSE;
    if (found == SCREEN_TECHNICAL)
        return "not prose: mostly code, data, tables or formulas";
    if (found == SCREEN_REPETITIVE)
        return "not prose: a few words over and over";
    s->in_other_language = found == SCREEN_OTHER_LANGUAGE;
    if (s->in_other_language)
        snprintf(s->reason, sizeof s->reason, "not prose in the model's language, %s%s",
                 s->model->language,
                 by_characters ? ", or not in the characters that it knows" : "");
    else if (words < fewest)
        snprintf(s->reason, sizeof s->reason, "too short: %zu of the %zu %s that a verdict needs",
                 words, fewest, by_characters ? "characters" : "words");
    else
        return nullptr;
    return s->reason;
}

static hld_status give_verdict(hld_scorer *s, hld_error *err)
{
    hld_result *r = &s->result;
    TRY(spans_find(&s->spans, r->score, err));
    r->spans = s->spans.found.at;
    r->n_spans = s->spans.found.n;
    r->machine_fraction = (double)s->spans.n_words / (double)r->words;
    r->verdict = r->n_spans == 0                          ? HLD_NO_EVIDENCE
                 : r->machine_fraction < MACHINE_FRACTION ? HLD_MIXED
                                                          : HLD_MACHINE;
    if (r->verdict == HLD_NO_EVIDENCE && (r->reason = find_little_left(s)) != nullptr)
        r->verdict = HLD_CANNOT_ASSESS;
    return HLD_OK;
}

static hld_status prepare_explanation(hld_scorer *s, hld_error *err)
{
    const token *tokens = s->analysis.list.tokens.at;
    size_t n = s->analysis.list.tokens.n, n_levels = s->model->n_levels, n_passages = 0;
    for (size_t first = 0; first < n; first += passage_length(tokens + first, n - first))
        n_passages++;
    if (!array_resize(&s->tokens, n) || !array_resize(&s->evidence, n * n_levels) ||
        !array_resize(&s->passages, n_passages) ||
        !array_resize(&s->passage_levels, n_passages * n_levels))
        return fail_memory(err);
    for (size_t i = 0; i < n; i++)
        s->tokens.at[i] = analysis_source(&s->analysis, &tokens[i], &tokens[i]);
    s->sentences.n = 0;
    for (size_t first = 0, end; first < n; first = end) {
        end = sentence_end(tokens, first, n);
        hld_token whole = {s->tokens.at[first].start, s->tokens.at[end - 1].end};
        if (!array_push(&s->sentences, whole))
            return fail_memory(err);
    }
    s->result.n_sentences = s->sentences.n;
    s->result.sentences = s->sentences.at;
    s->result.n_tokens = n;
    s->result.tokens = s->tokens.at;
    s->result.evidence = s->evidence.at;
    s->result.passages = s->passages.at;
    return HLD_OK;
}

static hld_status score_with(hld_scorer *scorer, slice text, hld_error *err)
{
    const hld_model *model = scorer->model;
    analysis *a = &scorer->analysis;
    hld_result *r = &scorer->result;
    scorer->in_other_language = false;
    TRY(analysis_start(a, text, err));
    *r = (hld_result){.model = model,
                      .words = a->list.n_words,
                      .n_levels = model->n_levels,
                      .levels = scorer->levels,
                      .features = scorer->features,
                      .hidden_characters = a->clean.hidden_characters,
                      .lookalike_letters = a->clean.lookalike_letters};
    TRY(report_omissions(scorer, err));
    if (scorer->explain)
        TRY(prepare_explanation(scorer, err));
    TRY(spans_start(&scorer->spans, a, scorer->fpr, err));
    r->threshold = scorer->spans.whole_threshold;

    composition whole = {};
    memset(scorer->levels, 0, sizeof scorer->levels);
    memset(scorer->features, 0, sizeof scorer->features);
    memset(scorer->attention, 0, sizeof scorer->attention);
    for (passage *p; (p = analysis_next(a)) != nullptr;) {
        add_composition(&whole, p, 0, p->n);
        add_passage(scorer, p);
    }
    if (a->list.tokens.n > 0)
        r->score = combine_levels(scorer->levels, scorer->explain ? scorer->evidence.at : nullptr,
                                  model, scorer->features, r->n_tokens, r->n_tokens);
    r->probability = 1 / (1 + exp(-r->score));

    r->reason = find_reason(scorer, &whole);
    if (!r->reason)
        TRY(give_verdict(scorer, err));
    return annotation_check(a->annotations, err);
}

/* The models of the text's script try it in turn, until one finds it in its language. Where none
 * does, the first one's result stands. */
hld_status hld_score(hld_scorer *scorer, const char *text, size_t len, const hld_result **out,
                     hld_error *err)
{
    const slice given = {text, len};
    bool by_characters =
        scorer->next && len <= HLD_MAX_TEXT_BYTES && is_written_in_characters(given);
    hld_scorer *chosen = nullptr;
    *out = nullptr;
    for (hld_scorer *s = scorer; s && (!chosen || chosen->in_other_language); s = s->next) {
        if (s->model->annotators.by_characters != by_characters)
            continue;
        TRY(score_with(s, given, err));
        chosen = !chosen || s->result.language ? s : chosen;
    }
    if (!chosen)
        TRY(score_with(chosen = scorer, given, err));
    *out = &chosen->result;
    return HLD_OK;
}
