#include "pretrained/boosting/parzen.h"

#include <math.h>

#include "base/array.h"
#include "base/random.h"

#define N_CANDIDATES 24
#define MAX_GOOD 25

/* An even mixture of normal distributions cut to [0, 1]: one at each point, and a broad prior. */
typedef struct {
    const double *points; /* [n] */
    size_t n;
} mixture;

typedef struct {
    double mean, deviation;
} normal;

/* Each is as wide as the greater gap to a neighbour, and no narrower than an even spacing. */
static normal component(mixture m, size_t index)
{
    if (index == m.n)
        return (normal){0.5, 1};
    double mean = m.points[index], below = mean, above = 1 - mean;
    for (size_t i = 0; i < m.n; i++) {
        double gap = m.points[i] - mean;
        if (i != index && gap >= 0)
            above = fmin(above, gap);
        if (i != index && gap <= 0)
            below = fmin(below, -gap);
    }
    /* An outermost point has a neighbour on one side only. */
    double width = m.n > 1 && below == mean       ? above
                   : m.n > 1 && above == 1 - mean ? below
                                                  : fmax(below, above);
    return (normal){mean, fmax(width, 1 / (double)MIN(m.n + 2, 100))};
}

/* Up to a factor that all mixtures share. densities, at: [N_CANDIDATES] */
static void find_densities(double *densities, mixture m, const double *at)
{
    for (size_t i = 0; i <= m.n; i++) {
        normal c = component(m, i);
        double scale = c.deviation * M_SQRT2;
        double inside = erf((1 - c.mean) / scale) + erf(c.mean / scale);
        for (size_t k = 0; k < N_CANDIDATES; k++) {
            double z = (at[k] - c.mean) / scale;
            densities[k] += exp(-z * z) / (scale * inside * (double)(m.n + 1));
        }
    }
}

static double draw(mixture m, uint64_t *random)
{
    normal c = component(m, random_below(random, m.n + 1));
    for (;;) {
        double x = c.mean + c.deviation * random_normal(random);
        if (x >= 0 && x < 1)
            return x;
    }
}

double parzen_suggest(const double *tried, size_t n, uint64_t *random)
{
    if (n < N_RANDOM_TRIALS)
        return random_fraction(random);
    size_t n_good = MIN((n + 9) / 10, MAX_GOOD), best = 0;
    mixture good = {tried, n_good}, others = {tried + n_good, n - n_good};
    double candidates[N_CANDIDATES], in_good[N_CANDIDATES] = {}, in_others[N_CANDIDATES] = {};
    for (size_t k = 0; k < N_CANDIDATES; k++)
        candidates[k] = draw(good, random);
    find_densities(in_good, good, candidates);
    find_densities(in_others, others, candidates);
    for (size_t k = 1; k < N_CANDIDATES; k++)
        if (in_good[k] / in_others[k] > in_good[best] / in_others[best])
            best = k;
    return candidates[best];
}
