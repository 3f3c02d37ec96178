#include "train/fit_calibration.h"

#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "detect/calibration.h"
#include "detect/screen.h"

/* Enough scores in a band to put ten beyond the default rate's threshold. */
#define SCORES_PER_BAND 10000
#define FEWEST_BANDS 3
#define FEWEST_SCORES_PER_BAND 300
#define FEWEST_PASSAGES_PER_SOURCE 50

/* A quantile is counted while this many scores lie beyond it, and extrapolated after that. */
#define FEWEST_BEYOND 10
#define TAIL_SCORES 50

/* The least gap between a threshold and a score that must not pass it. */
#define LEAST_TAIL_SCALE 1e-3

/* Lengths whose logarithms vary less than this show no trend. */
#define LEAST_SPREAD 1e-3

/* A new score passes the k-th greatest of n with probability k / (n + 1). Past the last well
 * counted quantile the tail is taken as exponential, which is heavier than the normal one that a
 * sum of many weights tends to, and so errs toward a higher threshold. A network's
 * scores may instead bunch at one end and show no tail, so a rate that is too low to count never
 * flags what the model finds likelier to be a person's. */
void find_thresholds(double *thresholds, const double *ascending, size_t n)
{
    size_t n_tail = MIN(TAIL_SCORES, n / 2), anchor = MAX(MIN(FEWEST_BEYOND, n / 2), 1);
    double scale = LEAST_TAIL_SCALE;
    for (size_t k = 1; k <= n_tail; k++)
        scale += (ascending[n - k] - ascending[n - n_tail - 1]) / (double)n_tail;

    for (size_t i = 0; i < N_RATES; i++) {
        double beyond = calibration_rate(i) * (double)(n + 1);
        double counted = ascending[n - MIN(MAX((size_t)beyond, 1), n)];
        double extrapolated = ascending[n - anchor] + scale * log((double)anchor / beyond);
        thresholds[i] = beyond >= (double)anchor ? counted : fmax(counted, extrapolated);
        if (beyond < 1)
            thresholds[i] = fmax(thresholds[i], 0);
    }
}

static int by_source(const void *a, const void *b)
{
    const calibration_score *x = a, *y = b;
    return x->source != y->source ? (x->source > y->source) - (x->source < y->source)
                                  : compare_doubles(&x->score, &y->score);
}

/* `otherwise` where there are too few passages for a mean to be free of each one's own score. */
static double mean_passage_score(const calibration_score *scores, size_t n, size_t fewest,
                                 double otherwise)
{
    double sum = 0;
    size_t count = 0;
    for (const calibration_score *s = scores; s < scores + n; s++) {
        sum += s->excerpt ? 0 : s->score;
        count += !s->excerpt;
    }
    return count >= fewest ? sum / (double)count : otherwise;
}

static void set_usual_scores(calibration_score *scores, size_t n)
{
    qsort(scores, n, sizeof *scores, by_source);
    double overall = mean_passage_score(scores, n, 1, 0);
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && scores[end].source == scores[first].source)
            end++;
        double usual =
            mean_passage_score(scores + first, end - first, FEWEST_PASSAGES_PER_SOURCE, overall);
        for (size_t i = first; i < end; i++)
            scores[i].usual = usual;
    }
}

static int by_length(const void *a, const void *b)
{
    const calibration_score *x = a, *y = b;
    int order = compare_doubles(&x->words, &y->words);
    return order ? order : compare_doubles(&x->score, &y->score);
}

/* Where a band ends: near an equal share of the scores, but never among those of one length. */
static size_t band_end(const calibration_score *sorted, size_t n, size_t first, size_t bands_left)
{
    size_t size = (n - first) / bands_left, end = first + size;
    while (end < n && sorted[end].words == sorted[end - 1].words)
        end++;
    return n - end < size / 2 ? n : end;
}

/* How the mean score moves with the logarithm of the length, by least squares. */
static double trend(const calibration_score *scores, size_t n)
{
    double mean = 0, covariance = 0, variance = 0;
    for (size_t i = 0; i < n; i++)
        mean += log(scores[i].words + 1) / (double)n;
    for (size_t i = 0; i < n; i++) {
        double x = log(scores[i].words + 1) - mean;
        covariance += x * scores[i].score;
        variance += x * x;
    }
    return variance > LEAST_SPREAD * (double)n ? covariance / variance : 0;
}

/* Moves a band's scores along their trend to one length, which it returns. Thresholds stay level
 * outside the bands, so where scores rise toward an outer end, that band stands at that end. */
static double level_band(double *levelled, const calibration_score *sorted, size_t n, bool is_first,
                         bool is_last)
{
    double slope = trend(sorted, n);
    double words = sorted[is_last && slope > 0 ? n - 1 - n / 10 : n / 2].words;
    if (is_first && slope < 0)
        words = fmin(words, fmax(sorted[0].words, MIN_WORDS));
    for (size_t i = 0; i < n; i++)
        levelled[i] = sorted[i].score + slope * log((words + 1) / (sorted[i].words + 1));
    return fmax(words, 1);
}

typedef struct {
    size_t n;
    double lengths[MAX_BANDS], percentiles[MAX_BANDS][N_PERCENTILES];
    double thresholds[MAX_BANDS][N_RATES], contrasts[MAX_BANDS][N_RATES];
} fitted_bands;

/* Adds the part's lengths and percentiles, and leaves the rest to the caller. */
static hld_status fit_bands(fitted_bands *b, model_writer *writer, const char *part,
                            calibration_score *scores, size_t n, hld_error *err)
{
    double *band_scores = malloc(2 * n * sizeof *band_scores);
    if (!band_scores)
        return fail_memory(err);
    double *band_contrasts = band_scores + n;
    size_t wanted = MIN(MAX(n / SCORES_PER_BAND, FEWEST_BANDS), MAX_BANDS);
    wanted = MAX(MIN(wanted, n / FEWEST_SCORES_PER_BAND), 1);
    set_usual_scores(scores, n);
    qsort(scores, n, sizeof *scores, by_length);

    b->n = 0;
    for (size_t first = 0, end; first < n; first = end, b->n++) {
        end = band_end(scores, n, first, wanted - b->n);
        size_t size = end - first;
        b->lengths[b->n] = level_band(band_scores, scores + first, size, first == 0, end == n);
        for (size_t i = 0; i < size; i++)
            band_contrasts[i] = band_scores[i] - scores[first + i].usual;
        qsort(band_contrasts, size, sizeof *band_contrasts, compare_doubles);
        find_thresholds(b->contrasts[b->n], band_contrasts, size);
        qsort(band_scores, size, sizeof *band_scores, compare_doubles);
        find_thresholds(b->thresholds[b->n], band_scores, size);
        for (size_t i = 0; i < N_PERCENTILES; i++)
            b->percentiles[b->n][i] = band_scores[(i + 1) * size / (N_PERCENTILES + 1)];
    }
    free(band_scores);
    model_writer_add(writer, part, "lengths", SECTION_F64, b->lengths, b->n);
    model_writer_add(writer, part, "percentiles", SECTION_F64, b->percentiles,
                     b->n * N_PERCENTILES);
    return HLD_OK;
}

hld_status fit_calibration(model_writer *writer, const char *part, calibration_score *scores,
                           size_t n, size_t n_texts, hld_error *err)
{
    fitted_bands b;
    double texts = (double)n_texts;
    TRY(fit_bands(&b, writer, part, scores, n, err));
    model_writer_add(writer, part, "thresholds", SECTION_F64, b.thresholds, b.n * N_RATES);
    model_writer_add(writer, part, "contrasts", SECTION_F64, b.contrasts, b.n * N_RATES);
    model_writer_add(writer, part, "texts", SECTION_F64, &texts, 1);
    return HLD_OK;
}

hld_status fit_machine_scores(model_writer *writer, const char *part, calibration_score *scores,
                              size_t n, hld_error *err)
{
    fitted_bands b;
    return fit_bands(&b, writer, part, scores, n, err);
}
