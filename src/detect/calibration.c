#include "detect/calibration.h"

#include <math.h>

#include "base/error.h"

double calibration_rate(size_t index)
{
    return pow(10, -(double)(index + 1) / RATES_PER_DECADE);
}

hld_status calibration_open(calibration *c, const model_file *file, hld_error *err)
{
    section lengths;
    const double *n_texts;
    TRY(model_file_get(&lengths, file, "calibration", "lengths", SECTION_F64, err));
    c->n_bands = lengths.count;
    TRY(model_file_numbers(&c->lengths, file, "calibration", "lengths", c->n_bands, err));
    bool sound = c->n_bands >= 1 && c->n_bands <= MAX_BANDS;
    for (size_t band = 0; sound && band < c->n_bands; band++)
        sound = c->lengths[band] >= (band ? c->lengths[band - 1] : 0) + 1;
    if (!sound)
        return fail_damaged(err, file, "calibration", "lengths");
    TRY(model_file_numbers(&c->thresholds, file, "calibration", "thresholds", c->n_bands * N_RATES,
                           err));
    TRY(model_file_numbers(&c->contrasts, file, "calibration", "contrasts", c->n_bands * N_RATES,
                           err));
    TRY(model_file_numbers(&n_texts, file, "calibration", "texts", 1, err));
    c->n_texts = *n_texts;
    return HLD_OK;
}

static double between(double low, double high, double fraction)
{
    return low + (high - low) * fraction;
}

static double band_threshold(const double *table, size_t band, double rate)
{
    double place = fmin(fmax(-log10(rate) * RATES_PER_DECADE - 1, 0), N_RATES - 1);
    size_t below = MIN((size_t)place, N_RATES - 2);
    const double *thresholds = table + band * N_RATES;
    return between(thresholds[below], thresholds[below + 1], place - (double)below);
}

static double look_up(const calibration *c, const double *table, size_t words, double rate)
{
    size_t above = 0;
    while (above < c->n_bands && c->lengths[above] < (double)words)
        above++;
    if (above == 0 || above == c->n_bands)
        return band_threshold(table, above ? above - 1 : 0, rate);
    double shorter = c->lengths[above - 1];
    return between(band_threshold(table, above - 1, rate), band_threshold(table, above, rate),
                   log((double)words / shorter) / log(c->lengths[above] / shorter));
}

double calibration_threshold(const calibration *c, size_t words, double rate)
{
    return look_up(c, c->thresholds, words, rate);
}

double calibration_contrast(const calibration *c, size_t words, double rate)
{
    return look_up(c, c->contrasts, words, rate);
}
