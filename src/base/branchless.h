#ifndef HLD_BASE_BRANCHLESS_H
#define HLD_BASE_BRANCHLESS_H

#include <stdint.h>

/* `chosen` where `condition` is not 0. For loops over tokens, which no branch predictor follows. */
static inline uint32_t pick(uint32_t condition, uint32_t chosen, uint32_t otherwise)
{
    uint32_t mask = -(uint32_t)(condition != 0);
    return (chosen & mask) | (otherwise & ~mask);
}

#endif
