/* What the AVX2 and AVX-512 kernels share. */
#ifndef HLD_KERNELS_X86_H
#define HLD_KERNELS_X86_H

#include <immintrin.h>

#include "kernels/kernels.h"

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

/* Four columns at a time: a 4 by 4 transposition in each half of the vectors. */
static inline void spread_records(uint32_t *columns, size_t stride, size_t n_columns,
                                  const uint32_t (*records)[RECORD_WIDTH], const uint32_t *picks,
                                  size_t n)
{
    for (size_t i = 0; i < n; i += 8) {
        const uint32_t *picked[8];
        for (size_t k = 0; k < 8; k++)
            picked[k] = records[picks[i + k]];
        for (size_t c = 0; c < n_columns; c += 4) {
            __m256i r[4];
            for (size_t k = 0; k < 4; k++)
                r[k] = _mm256_loadu2_m128i((const __m128i *)(picked[k + 4] + c),
                                           (const __m128i *)(picked[k] + c));
            __m256i low[2] = {_mm256_unpacklo_epi32(r[0], r[1]), _mm256_unpacklo_epi32(r[2], r[3])};
            __m256i high[2] = {_mm256_unpackhi_epi32(r[0], r[1]),
                               _mm256_unpackhi_epi32(r[2], r[3])};
            const __m256i turned[4] = {
                _mm256_unpacklo_epi64(low[0], low[1]), _mm256_unpackhi_epi64(low[0], low[1]),
                _mm256_unpacklo_epi64(high[0], high[1]), _mm256_unpackhi_epi64(high[0], high[1])};
            for (size_t k = 0; k < 4; k++)
                if (c + k < n_columns)
                    _mm256_storeu_si256((__m256i *)(columns + (c + k) * stride + i), turned[k]);
        }
    }
}

#endif
