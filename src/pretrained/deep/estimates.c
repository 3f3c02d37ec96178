#include "pretrained/deep/estimates.h"

#include "base/numbers.h"
#include "base/random.h"
#include "train/folds.h"

/* Pieces are of about one length within this share of them all, on either side. */
#define NEAR_SHARE 0.05

trend fit_trend(const piece_list *measured, const text_set *texts, bool both, double least_slope)
{
    double counts[2] = {}, total = 0, x = 0, y = 0, xx = 0, xy = 0;
    const twice_scored *end = measured->at + measured->n;
    for (const twice_scored *p = measured->at; p < end; p++)
        counts[texts->at[p->piece.text].machine]++;
    for (const twice_scored *p = measured->at; p < end; p++) {
        bool machine = texts->at[p->piece.text].machine;
        double weight = both || !machine ? 1 / counts[machine] : 0;
        total += weight;
        x += weight * p->quick_score;
        y += weight * p->piece.score;
        xx += weight * p->quick_score * p->quick_score;
        xy += weight * p->quick_score * p->piece.score;
    }
    double slope = fmax((xy - x * y / total) / fmax(xx - x * x / total, 1e-9), least_slope);
    return (trend){slope, (y - slope * x) / total};
}

static int by_length(const void *a, const void *b)
{
    const twice_scored *x = a, *y = b;
    return x->piece.words != y->piece.words ? (x->piece.words > y->piece.words ? 1 : -1)
                                            : compare_doubles(&x->piece.score, &y->piece.score);
}

static const twice_scored *draw_near(const piece_list *sorted, uint32_t words, uint64_t *random)
{
    size_t low = 0, high = sorted->n, reach = (size_t)(NEAR_SHARE * (double)sorted->n) + 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted->at[middle].piece.words < words)
            low = middle + 1;
        else
            high = middle;
    }
    size_t first = low - MIN(low, reach), end = MIN(low + reach, sorted->n);
    return &sorted->at[first + random_below(random, end - first)];
}

bool add_estimates(piece_list *pieces, const text_set *texts, const fast_fit *quick, bool machine,
                   double slope)
{
    piece_list measured = {};
    bool ok = true;
    for (size_t i = 0; ok && i < pieces->n; i++)
        ok = texts->at[pieces->at[i].piece.text].machine != machine ||
             array_push(&measured, pieces->at[i]);
    if (measured.n > 0)
        qsort(measured.at, measured.n, sizeof *measured.at, by_length);
    uint64_t random = 0;
    for (size_t i = 0; ok && measured.n > 0 && i < quick->n_pieces; i++) {
        twice_scored own = {quick->pieces[i], quick->pieces[i].score};
        const training_text *text = &texts->at[own.piece.text];
        if (text->machine != machine || text->fold == FOLD_HELD_OUT)
            continue;
        const twice_scored *like = draw_near(&measured, own.piece.words, &random);
        own.piece.score = like->piece.score + slope * (own.quick_score - like->quick_score);
        own.piece.estimated = true;
        ok = array_push(pieces, own);
    }
    free(measured.at);
    return ok;
}
