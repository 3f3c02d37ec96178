#include "train/held_out.h"

#include "base/error.h"
#include "train/fit_calibration.h"
#include "train/folds.h"
#include "train/metrics.h"

typedef struct {
    const calibration_parts *parts;
    const text_set *texts;
    const text_piece *pieces;
    size_t n_pieces;
    size_t n_texts[2], n_assessable[2]; /* By class. */
} held_out;

/* Returns the number of texts. outcomes: [n_pieces] zeroed */
static size_t score_texts(outcome *outcomes, held_out *h)
{
    size_t n = 0;
    for (const text_piece *p = h->pieces; p < h->pieces + h->n_pieces; p++) {
        const training_text *text = &h->texts->at[p->text];
        if (p->estimated)
            continue;
        if (p == h->pieces || p->text != p[-1].text) {
            outcomes[n++].machine = text->machine;
            h->n_texts[text->machine]++;
            h->n_assessable[text->machine] += text->assessable;
        }
        outcomes[n - 1].score += p->share * p->score;
    }
    return n;
}

/* Texts that get no verdict need no threshold, but serve where there are no others. */
static hld_status add_class(model_writer *writer, calibration_score *scores, const held_out *h,
                            bool machine, hld_error *err)
{
    bool any = h->n_assessable[machine] < MIN_TEXTS_PER_CLASS;
    size_t n = 0;
    for (const text_piece *p = h->pieces; p < h->pieces + h->n_pieces; p++) {
        const training_text *text = &h->texts->at[p->text];
        if (text->machine == machine && (any || text->assessable))
            scores[n++] = (calibration_score){.words = p->words,
                                              .score = p->score,
                                              .source = text->source,
                                              .excerpt = p->excerpt};
    }
    return machine ? fit_machine_scores(writer, h->parts->machine, scores, n, err)
                   : fit_calibration(writer, h->parts->human, scores, n,
                                     any ? h->n_texts[0] : h->n_assessable[0], err);
}

static hld_status fit(held_out_summary *summary, model_writer *writer, held_out *h,
                      outcome *outcomes, calibration_score *scores, hld_error *err)
{
    double area = auroc(outcomes, score_texts(outcomes, h));
    summary->n_humans = h->n_texts[0];
    summary->n_assessable_humans = h->n_assessable[0];
    buffer_printf(&summary->words, "%zu human and %zu machine texts; AUROC %.2f on ",
                  h->texts->n_in_class[0], h->texts->n_in_class[1], 100 * area);
    TRY(add_class(writer, scores, h, false, err));
    return add_class(writer, scores, h, true, err);
}

hld_status fit_to_held_out(held_out_summary *summary, model_writer *writer,
                           const calibration_parts *parts, const text_set *texts,
                           const text_piece *pieces, size_t n, hld_error *err)
{
    held_out h = {.parts = parts, .texts = texts, .pieces = pieces, .n_pieces = n};
    outcome *outcomes = calloc(n, sizeof *outcomes);
    calibration_score *scores = malloc(n * sizeof *scores);
    hld_status status =
        outcomes && scores ? fit(summary, writer, &h, outcomes, scores, err) : fail_memory(err);
    free(outcomes);
    free(scores);
    return status;
}
