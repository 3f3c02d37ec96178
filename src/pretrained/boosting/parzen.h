/* The tree-structured Parzen estimator (Bergstra et al., 2011) on the unit cube, with Optuna's
 * default proportions. */
#ifndef HLD_PRETRAINED_BOOSTING_PARZEN_H
#define HLD_PRETRAINED_BOOSTING_PARZEN_H

#include <stddef.h>
#include <stdint.h>

#define N_RANDOM_TRIALS 10

/* The value to try next for one setting: random at first, then where the best trials are dense and
 * the others are not. tried: [n] in [0, 1], the best first */
double parzen_suggest(const double *tried, size_t n, uint64_t *random);

#endif
