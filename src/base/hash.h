/* Hashes. All of them are part of the model format, and tests pin their values. */
#ifndef HLD_BASE_HASH_H
#define HLD_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_MIX_MULTIPLIER 0x9E3779B1u
#define HASH_MIX_SHIFT 15

/* XXH3. */
uint64_t hash_bytes(const void *bytes, size_t len);

/* Folds one more value into a hash. The kernels do the same to many hashes at once. */
static inline uint32_t hash_mix(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * HASH_MIX_MULTIPLIER;
    return hash ^ (hash >> HASH_MIX_SHIFT);
}

#endif
