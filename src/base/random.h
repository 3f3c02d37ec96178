/* A seeded generator (SplitMix64), so that training and resampling repeat exactly. */
#ifndef HLD_BASE_RANDOM_H
#define HLD_BASE_RANDOM_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9u;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBu;
    return z ^ (z >> 31);
}

/* In [0, bound), for a bound under 2^32. */
static inline size_t random_below(uint64_t *state, size_t bound)
{
    return (size_t)(((random_next(state) >> 32) * bound) >> 32);
}

/* In [0, 1). */
static inline double random_fraction(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* With mean 0 and variance 1 (Box and Muller). */
static inline double random_normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(1 - random_fraction(state)));
    return radius * cos(2 * M_PI * random_fraction(state));
}

static inline void random_shuffle(uint32_t *items, size_t n, uint64_t *state)
{
    for (size_t i = n; i > 1; i--) {
        size_t j = random_below(state, i);
        uint32_t kept = items[i - 1];
        items[i - 1] = items[j];
        items[j] = kept;
    }
}

#endif
