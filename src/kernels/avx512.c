/* Needs AVX-512 F and BW. */
#include <immintrin.h>

#include "base/hash.h"
#include "kernels/loops.h"
#include "kernels/x86.h"

static uint64_t in_range(__m512i bytes, char first, char count)
{
    __m512i offsets = _mm512_sub_epi8(bytes, _mm512_set1_epi8(first));
    return _mm512_cmplt_epu8_mask(offsets, _mm512_set1_epi8(count));
}

static void mark_alphanumerics(uint64_t *bits, const char *text, size_t n)
{
    for (size_t i = 0; i < n; i += 64) {
        __m512i bytes = _mm512_loadu_si512(text + i);
        __m512i lower = _mm512_or_si512(bytes, _mm512_set1_epi8(0x20));
        bits[i / 64] = in_range(lower, 'a', 26) | in_range(bytes, '0', 10);
    }
}

static void hash_parts(uint32_t *hashes, const uint32_t *const *parts, uint32_t seed,
                       size_t n_parts, size_t n)
{
    const __m512i multiplier = _mm512_set1_epi32((int)HASH_MIX_MULTIPLIER);
    for (size_t i = 0; i < n; i += 16) {
        __m512i hash = _mm512_set1_epi32((int)seed);
        for (size_t p = 0; p < n_parts; p++) {
            hash = _mm512_xor_si512(hash, _mm512_loadu_si512(parts[p] + i));
            hash = _mm512_mullo_epi32(hash, multiplier);
            hash = _mm512_xor_si512(hash, _mm512_srli_epi32(hash, HASH_MIX_SHIFT));
        }
        _mm512_storeu_si512(hashes + i, hash);
    }
}

static void best_labels(uint32_t *labels, const int8_t *table, const uint32_t *rows,
                        uint32_t row_mask, size_t stride, size_t n_rows, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        __m512i sums = _mm512_setzero_si512();
        size_t ahead = item_ahead(i, n);
        for (size_t r = 0; r < n_rows; r++) {
            __builtin_prefetch(label_row(table, rows[r * stride + ahead], row_mask));
            const int8_t *row = label_row(table, rows[r * stride + i], row_mask);
            sums = _mm512_adds_epi8(sums, _mm512_loadu_si512(row));
        }
        __m256i most = greatest_byte(
            _mm256_max_epi8(_mm512_castsi512_si256(sums), _mm512_extracti64x4_epi64(sums, 1)));
        __m512i wanted = _mm512_broadcastb_epi8(_mm256_castsi256_si128(most));
        labels[i] = (uint32_t)__builtin_ctzll(_mm512_cmpeq_epi8_mask(sums, wanted));
    }
}

const kernel_set avx512_kernels = KERNELS_NAMED("avx512");
