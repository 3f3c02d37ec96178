/* What the AVX2 and AVX-512 kernels share. */
#ifndef HLD_KERNELS_X86_H
#define HLD_KERNELS_X86_H

#include <immintrin.h>
#include <stdint.h>

/* The greatest of 32 signed bytes, in every lane. */
static inline __m256i greatest_byte(__m256i bytes)
{
    /* Flipping these bits turns the greatest signed byte into the least unsigned one, which one
     * instruction finds once each 16-bit lane holds the lesser of its two. */
    const __m128i flip = _mm_set1_epi8(INT8_MAX);
    __m128i half = _mm_max_epi8(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1));
    half = _mm_xor_si128(half, flip);
    half = _mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8)));
    return _mm256_broadcastb_epi8(_mm_xor_si128(half, flip));
}

#endif
