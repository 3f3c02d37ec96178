/* Shapley's way to share a result among the players that made it. */
#ifndef HLD_BASE_SHAPLEY_H
#define HLD_BASE_SHAPLEY_H

#include <stddef.h>

#define MAX_PLAYERS 8

/* What the player adds, averaged over every order in which the players could come.
 * results: [1 << n_players] of each coalition, whose number has a bit for each of its players */
static inline double shapley_value(const double *results, size_t player, size_t n_players)
{
    static const double factorials[MAX_PLAYERS + 1] = {1, 1, 2, 6, 24, 120, 720, 5040, 40320};
    double sum = 0;
    for (unsigned before = 0; before < 1u << n_players; before++) {
        size_t n_before = (size_t)__builtin_popcount(before);
        if (!(before >> player & 1))
            sum += factorials[n_before] * factorials[n_players - n_before - 1] *
                   (results[before | 1u << player] - results[before]);
    }
    return sum / factorials[n_players];
}

#endif
