/* Loops over floats, written plainly and compiled for each vector width. */
#ifndef HLD_PRETRAINED_DENSE_LANES_H
#define HLD_PRETRAINED_DENSE_LANES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The loader chooses among a static function's copies. It does so before ThreadSanitizer is up. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDE [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define WIDE
#endif

/* For what a WIDE function calls, so that each copy has its own. */
#define INLINE [[gnu::always_inline]] static inline

/* A sum or a maximum is vectorised only under `#pragma omp simd reduction(...)`, and then waits on
 * one register. The hottest keep this many partial results instead, and fold them at the end. */
#define PARTIALS 32
#define EACH_PARTIAL _Pragma("omp simd") for (size_t lane = 0; lane < PARTIALS; lane++)
#define FOLD_HALF(partials, combine, half)                                                         \
    _Pragma("omp simd") for (size_t lane = 0; lane < (half); lane++)(partials)[lane] =             \
        combine((partials)[lane], (partials)[lane + (half)])
#define FOLD(partials, combine)                                                                    \
    do {                                                                                           \
        FOLD_HALF(partials, combine, 16);                                                          \
        FOLD_HALF(partials, combine, 8);                                                           \
        FOLD_HALF(partials, combine, 4);                                                           \
        (partials)[0] =                                                                            \
            combine(combine((partials)[0], (partials)[1]), combine((partials)[2], (partials)[3])); \
    } while (0)
#define SUM(a, b) ((a) + (b))

/* To the nearest, for |x| < 2^22; anything else gives some integer. Adding 1.5 * 2^23 leaves it in
 * the low bits. */
INLINE uint32_t round_small(float x)
{
    uint32_t bits;
    x += 0x1.8p23f;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

#endif
