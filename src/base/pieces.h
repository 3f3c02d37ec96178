/* Cutting a run of things into the fewest pieces of some size at most, all nearly equal. */
#ifndef HLD_BASE_PIECES_H
#define HLD_BASE_PIECES_H

#include <stddef.h>

static inline size_t count_pieces(size_t n, size_t most)
{
    return (n + most - 1) / most;
}

typedef struct {
    size_t first, n;
} extent;

static inline extent piece_of(size_t n, size_t most, size_t piece)
{
    size_t n_pieces = count_pieces(n, most), first = n * piece / n_pieces;
    return (extent){first, n * (piece + 1) / n_pieces - first};
}

#endif
