/* HLD's counted levels: the mean log-ratio of two n-gram models over one sequence (Eq. 3 and 4). */
#ifndef HLD_LEVELS_COUNTS_H
#define HLD_LEVELS_COUNTS_H

#include "levels/level.h"

/* Both classes' n-grams lie in one trie, breadth first. Node 0 is the empty n-gram. A node's
 * children, which are one symbol longer, are in the order of that symbol. One more node at the end
 * only says where the last one's children end. */
typedef struct {
    uint32_t symbol;
    uint32_t children;  /* The first; they end where the next node's begin. */
    uint32_t counts[2]; /* In human and in machine texts. */
} count_node;

#define COUNT_NODE_WIDTH (sizeof(count_node) / sizeof(uint32_t))

extern const level_kind count_level;

#endif
