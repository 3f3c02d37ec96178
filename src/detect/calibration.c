#include "detect/calibration.h"

#include <math.h>

#include "base/error.h"

const calibration_parts main_calibration = {"calibration", "machine-scores"};
const calibration_parts cascade_calibration = {"cascade-calibration", "cascade-machine-scores"};
const calibration_parts quick_calibration = {"quick-calibration", "quick-machine-scores"};

double calibration_rate(size_t index)
{
    return pow(10, -(double)(index + 1) / RATES_PER_DECADE);
}

static hld_status open_bands(length_bands *b, const model_file *file, const char *part,
                             hld_error *err)
{
    section lengths;
    TRY(model_file_get(&lengths, file, part, "lengths", SECTION_F64, err));
    b->n = lengths.count;
    TRY(model_file_numbers(&b->lengths, file, part, "lengths", b->n, err));
    bool sound = b->n >= 1 && b->n <= MAX_BANDS;
    for (size_t band = 0; sound && band < b->n; band++)
        sound = b->lengths[band] >= (band ? b->lengths[band - 1] : 0) + 1;
    if (!sound)
        return fail_damaged(err, file, part, "lengths");
    if (!model_file_has(file, part, "percentiles", SECTION_F64))
        return HLD_OK;
    return model_file_numbers(&b->percentiles, file, part, "percentiles", b->n * N_PERCENTILES,
                              err);
}

hld_status calibration_open(calibration *c, const model_file *file, const calibration_parts *parts,
                            hld_error *err)
{
    const double *n_texts;
    TRY(open_bands(&c->human, file, parts->human, err));
    if (model_file_has(file, parts->machine, "lengths", SECTION_F64))
        TRY(open_bands(&c->machine, file, parts->machine, err));
    size_t count = c->human.n * N_RATES;
    TRY(model_file_numbers(&c->thresholds, file, parts->human, "thresholds", count, err));
    TRY(model_file_numbers(&c->contrasts, file, parts->human, "contrasts", count, err));
    TRY(model_file_numbers(&n_texts, file, parts->human, "texts", 1, err));
    c->n_texts = *n_texts;
    return HLD_OK;
}

static double between(double low, double high, double fraction)
{
    return low + (high - low) * fraction;
}

static double along_row(const double *row, size_t width, double place)
{
    place = fmin(fmax(place, 0), (double)(width - 1));
    size_t below = MIN((size_t)place, width - 2);
    return between(row[below], row[below + 1], place - (double)below);
}

/* table: [b->n][width] */
static double look_up(const length_bands *b, const double *table, size_t width, size_t words,
                      double place)
{
    size_t above = 0;
    while (above < b->n && b->lengths[above] < (double)words)
        above++;
    const double *row = table + (above ? above - 1 : 0) * width;
    if (above == 0 || above == b->n)
        return along_row(row, width, place);
    double shorter = b->lengths[above - 1];
    return between(along_row(row, width, place), along_row(row + width, width, place),
                   log((double)words / shorter) / log(b->lengths[above] / shorter));
}

static double place_of_rate(double rate)
{
    return -log10(rate) * RATES_PER_DECADE - 1;
}

double calibration_threshold(const calibration *c, size_t words, double rate)
{
    return look_up(&c->human, c->thresholds, N_RATES, words, place_of_rate(rate));
}

double calibration_contrast(const calibration *c, size_t words, double rate)
{
    return look_up(&c->human, c->contrasts, N_RATES, words, place_of_rate(rate));
}

double calibration_quantile(const calibration *c, bool machine, size_t words, double share)
{
    const length_bands *b = machine ? &c->machine : &c->human;
    if (!b->percentiles)
        return NAN;
    return look_up(b, b->percentiles, N_PERCENTILES, words, share * (N_PERCENTILES + 1) - 1);
}

bool calibration_flags_little(const calibration *c, double rate)
{
    size_t words = c->machine.n ? (size_t)c->machine.lengths[c->machine.n - 1] : 0;
    return calibration_quantile(c, true, words, 0.9) < calibration_threshold(c, words, rate);
}
