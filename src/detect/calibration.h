/* The score that human texts of a given length pass at a given rate. */
#ifndef HLD_DETECT_CALIBRATION_H
#define HLD_DETECT_CALIBRATION_H

#include "store/model_file.h"

/* Thresholds are stored for each band of lengths, at the rates 10^(-1/4), 10^(-2/4) ... 10^-10. */
#define RATES_PER_DECADE 4
#define N_RATES 40
#define MAX_BANDS 8

double calibration_rate(size_t index);

/* Scores are stored for each band at the shares 0.01, 0.02 ... 0.99. */
#define N_PERCENTILES 99

typedef struct {
    size_t n;
    const double *lengths;     /* [n] the typical words in each band's texts, ascending */
    const double *percentiles; /* [n][N_PERCENTILES], or null where the file has none */
} length_bands;

typedef struct {
    length_bands human, machine;
    const double *thresholds; /* [human.n][N_RATES] */
    const double *contrasts;  /* The same, for a score less the mean of its source's passages. */
    double n_texts;           /* The human texts behind them. */
} calibration;

/* Where a calibration lies in a model file. */
typedef struct {
    const char *human, *machine;
} calibration_parts;

extern const calibration_parts main_calibration, cascade_calibration, quick_calibration;

hld_status calibration_open(calibration *c, const model_file *file, const calibration_parts *parts,
                            hld_error *err);

/* Interpolates in the logarithms of the length and of the rate, as does the next. */
double calibration_threshold(const calibration *c, size_t words, double rate);

double calibration_contrast(const calibration *c, size_t words, double rate);

/* The score under which that share of held-out texts of the class lie, or NAN where the model does
 * not say. The share is taken as 0.01 at least and 0.99 at most. */
double calibration_quantile(const calibration *c, bool machine, size_t words, double share);

/* Whether under a tenth of the longest held-out machine texts pass that rate's threshold. Trees and
 * networks have bounded scores, so a cautious threshold can lie above them all. */
bool calibration_flags_little(const calibration *c, double rate);

/* Whether there were enough texts to count that rate, rather than extrapolate to it. */
static inline bool rate_is_measurable(double rate, double n_texts)
{
    return rate * (n_texts + 1) >= 1;
}

#endif
