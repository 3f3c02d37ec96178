#include "pretrained/deep/crops.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/random.h"
#include "pretrained/deep/reader.h"
#include "pretrained/deep/topics.h"
#include "train/folds.h"

/* A small corpus is gone over about so many times at most. */
#define MOST_PASSES 3

/* A passage of fewer subwords counts for less. */
#define FULL_PASSAGE 256

/* A passage that the quick levels get right by so many log-odds counts about half. */
#define HARDNESS_SCALE 3

/* Of a window. */
#define MEAN_CROP 0.75

/* A crop is never a whole text, whose two ends would show that it is short. */
#define GREATEST_SHARE 0.9

typedef ARRAY(weighted_passage) candidate_list;

/* A text's result is, for each passage, the number of its subwords and then their ids. */
static void add_subwords(buffer *out, const void *encoder, analysis *a, training_text *)
{
    passage_pieces pieces = {.text.closes_up = true};
    for (passage *p; !out->failed && (p = analysis_next(a)) != nullptr;) {
        out->failed = find_pieces(&pieces, encoder, p, nullptr) != HLD_OK;
        const uint32_t n = (uint32_t)pieces.ids.n;
        buffer_add(out, &n, sizeof n);
        buffer_add(out, pieces.ids.at, n * sizeof n);
    }
    passage_pieces_free(&pieces);
}

/* A passage that the quick levels get wrong counts no more than one that they are unsure of, since
 * its label may be at fault. */
static double hardness(double quick_score, bool machine)
{
    return 1 / (1 + exp(fmax(machine ? quick_score : -quick_score, 0) / HARDNESS_SCALE));
}

static hld_status list_candidates(candidate_list *list, const selection *chosen, const corpus *c,
                                  const quick_scores *quick, hld_error *err)
{
    for (size_t i = 0; i < chosen->numbers.n; i++) {
        const training_text *text = &c->texts.at[chosen->numbers.at[i]];
        const text_piece *piece = pieces_of(quick, chosen->numbers.at[i]);
        for (slice rest = buffer_slice(&chosen->results[i]); rest.n > 0; piece++) {
            uint32_t n;
            while (piece->excerpt)
                piece++;
            slice_read(&n, &rest, sizeof n);
            const weighted_passage found = {
                {(const uint32_t *)slice_cut(&rest, n * sizeof n).at, n, text->machine},
                text->weight * hardness(piece->score, text->machine) * MIN(n, FULL_PASSAGE)};
            if (n > 0 && !array_push(list, found))
                return fail_memory(err);
        }
    }
    return HLD_OK;
}

/* From half a window to a whole one, as scoring's windows are. */
static crop cut(crop whole, size_t room, uint64_t *random)
{
    size_t n = room - random_below(random, room / 2 + 1);
    n = MIN(n, (size_t)ceil(GREATEST_SHARE * (double)whole.n));
    return (crop){whole.ids + random_below(random, whole.n - n + 1), n, whole.machine};
}

/* At even steps through one class's weights, so that no passage is drawn more often than its
 * share. */
static bool draw(crop_set *set, const candidate_list *from, bool machine, size_t n, size_t room,
                 uint64_t *random)
{
    double total = 0, passed = 0, start = random_fraction(random);
    for (size_t i = 0; i < from->n; i++)
        total += from->at[i].whole.machine == machine ? from->at[i].weight : 0;
    for (size_t i = 0, drawn = 0; i < from->n; i++) {
        passed += from->at[i].whole.machine == machine ? from->at[i].weight : 0;
        for (; drawn < n && total * ((double)drawn + start) < passed * (double)n; drawn++) {
            const crop next = cut(from->at[i].whole, room, random);
            const uint64_t facts[] = {set->digest, hash_bytes(next.ids, next.n * sizeof *next.ids)};
            set->digest = hash_bytes(facts, sizeof facts);
            set->n_subwords += next.n;
            if (!array_push(&set->list, next))
                return false;
        }
    }
    return true;
}

static hld_status draw_both(crop_set *set, candidate_list *from, const text_model *encoder,
                            const hld_options *options, hld_error *err)
{
    double of_class[2] = {};
    for (size_t i = 0; i < from->n; i++)
        of_class[from->at[i].whole.machine] += (double)from->at[i].whole.n;
    if (of_class[0] == 0 || of_class[1] == 0)
        return fail(err, HLD_ERR_INPUT, "no %s passage is left to learn from",
                    of_class[0] == 0 ? "human" : "machine");
    size_t room = window_room(encoder, READER_WINDOW);
    double n_subwords = fmin(options->subwords, MOST_PASSES * (of_class[0] + of_class[1]));
    size_t n = (size_t)ceil(n_subwords / 2 / (MEAN_CROP * (double)room));
    uint64_t random = (uint64_t)options->seed;
    bool ok = balance_topics(from->at, from->n, &encoder->network, random) &&
              draw(set, from, false, n, room, &random) && draw(set, from, true, n, room, &random);
    return ok ? HLD_OK : fail_memory(err);
}

hld_status draw_crops(crop_set *set, training *t, corpus *c, const quick_scores *quick,
                      const text_model *encoder, hld_error *err)
{
    candidate_list candidates = {};
    TRY(select_fold(&set->chosen, c, FOLD_FITTED, err));
    TRY(corpus_visit(&set->chosen, c, t, add_subwords, encoder, "splitting", err));
    hld_status status = list_candidates(&candidates, &set->chosen, c, quick, err);
    if (status == HLD_OK)
        status = draw_both(set, &candidates, encoder, t->job->options, err);
    free(candidates.at);
    return status;
}

void crop_set_free(crop_set *set)
{
    free(set->list.at);
    selection_free(&set->chosen);
}
