#include "pretrained/mhfd/examples.h"

#include "base/error.h"
#include "base/hash.h"
#include "pretrained/mhfd/semantic.h"
#include "pretrained/training/lengths.h"

/* A step holds all of its passages' states at once. Prose has under a quarter of this. */
#define MOST_PIECES 4096

/* A text's result is, for each passage, this and then its three arrays. */
typedef struct {
    uint32_t n_pieces, n_sentences;
} example_header;

typedef struct {
    const head *head;
    const text_model *encoder;
    const training_text *texts;
    const size_t *limits; /* For each of those, in words; or null. */
} gathering;

static bool add_features(buffer *out, const head *h, passage *p)
{
    size_t size = place_in_example(h, h->n_features) * sizeof(float);
    char *room = buffer_room(out, size + 1);
    if (!room)
        return false;
    float *features = memset(room, 0, size);
    out->n += size;
    bool ok = true;
    for (const head_group *group = h->groups; ok && group < h->groups + h->n_groups; group++)
        if (group->id != GROUP_SEMANTIC)
            ok = tally_group((tally){.features = features + place_in_example(h, group->first)},
                             group->id, p);
    return ok;
}

static void add_passages(buffer *out, const void *context, analysis *a, training_text *text)
{
    const gathering *g = context;
    passage_pieces pieces = {.text.closes_up = true};
    bool ok = true;
    if (g->limits)
        select_opening(a, g->limits[text - g->texts]);
    for (passage *p; ok && (p = analysis_next(a)) != nullptr;) {
        uint32_t sentences[PASSAGE_CAPACITY];
        ok = !g->head->encoder_width || find_pieces(&pieces, g->encoder, p, nullptr) == HLD_OK;
        const example_header header = {(uint32_t)pieces.ids.n,
                                       (uint32_t)number_sentences(sentences, p)};
        buffer_add(out, &header, sizeof header);
        ok = ok && add_features(out, g->head, p);
        buffer_add(out, pieces.ids.at, pieces.ids.n * sizeof *pieces.ids.at);
        for (size_t i = 0; ok && i < pieces.ids.n; i++)
            buffer_add(out, &sentences[pieces.places.at[i]], sizeof *sentences);
    }
    out->failed |= !ok;
    passage_pieces_free(&pieces);
}

static passage_example take_example(slice *rest, const head *h, const training_text *text)
{
    example_header header;
    slice_read(&header, rest, sizeof header);
    passage_example e = {.n_pieces = header.n_pieces,
                         .n_sentences = header.n_sentences,
                         .weight = text->weight,
                         .machine = text->machine};
    e.features =
        (const float *)slice_cut(rest, place_in_example(h, h->n_features) * sizeof(float)).at;
    e.ids = (const uint32_t *)slice_cut(rest, e.n_pieces * sizeof *e.ids).at;
    e.sentences = (const uint32_t *)slice_cut(rest, e.n_pieces * sizeof *e.sentences).at;
    return e;
}

static void balance_classes(passage_set *set)
{
    double totals[2] = {};
    for (size_t i = 0; i < set->list.n; i++)
        totals[set->list.at[i].machine] += set->list.at[i].weight;
    for (passage_example *e = set->list.at; e < set->list.at + set->list.n; e++)
        e->weight = (float)(e->weight * (double)set->list.n / (2 * totals[e->machine]));
}

static hld_status annotate_texts(selection *chosen, training *t, corpus *c, gathering g,
                                 hld_error *err)
{
    size_t *limits = calloc(c->texts.n, sizeof *limits);
    hld_status status = limits ? match_lengths(limits, c, chosen, err) : fail_memory(err);
    g.limits = t->job->options->keep_lengths ? nullptr : limits;
    if (status == HLD_OK)
        status = corpus_visit(chosen, c, t, add_passages, &g, "annotating", err);
    free(limits);
    return status;
}

hld_status gather_examples(passage_set *set, training *t, corpus *c, uint8_t fold, const head *h,
                           const text_model *encoder, hld_error *err)
{
    TRY(select_fold(&set->chosen, c, fold, err));
    TRY(annotate_texts(&set->chosen, t, c, (gathering){h, encoder, c->texts.at, nullptr}, err));
    size_t n_too_long = 0, n_in_class[2] = {};
    for (size_t i = 0; i < set->chosen.numbers.n; i++) {
        const training_text *text = &c->texts.at[set->chosen.numbers.at[i]];
        const uint64_t facts[] = {set->digest, text->digest, text->machine,
                                  (uint64_t)(1e9 * text->weight)};
        set->digest = hash_bytes(facts, sizeof facts);
        for (slice rest = buffer_slice(&set->chosen.results[i]); rest.n > 0;) {
            passage_example e = take_example(&rest, h, text);
            n_too_long += e.n_pieces > MOST_PIECES;
            n_in_class[e.machine] += e.n_pieces <= MOST_PIECES;
            if (e.n_pieces <= MOST_PIECES && !array_push(&set->list, e))
                return fail_memory(err);
        }
    }
    if (n_too_long > 0)
        job_note(t->job, "Left out: %zu passages of over %d subwords, which are not prose.",
                 n_too_long, MOST_PIECES);
    if (n_in_class[0] == 0 || n_in_class[1] == 0)
        return fail(err, HLD_ERR_INPUT, "no %s passage is left to learn from",
                    n_in_class[0] ? "machine" : "human");
    balance_classes(set);
    return HLD_OK;
}

void passage_set_free(passage_set *set)
{
    free(set->list.at);
    selection_free(&set->chosen);
}
