#include <immintrin.h>

#include "base/hash.h"
#include "kernels/kernels.h"
#include "kernels/x86.h"

/* Which bytes lie in [first, first + count): shifted so that one signed comparison tells. */
static __m256i in_range(__m256i bytes, int first, int count)
{
    __m256i shifted = _mm256_add_epi8(bytes, _mm256_set1_epi8((char)(128 - first)));
    return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(count - 128)), shifted);
}

static uint64_t alphanumerics_32(const char *text)
{
    __m256i bytes = _mm256_loadu_si256((const __m256i *)text);
    __m256i letters = in_range(_mm256_or_si256(bytes, _mm256_set1_epi8(0x20)), 'a', 26);
    return (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(letters, in_range(bytes, '0', 10)));
}

static void mark_alphanumerics(uint64_t *bits, const char *text, size_t n)
{
    for (size_t i = 0; i < n; i += 64)
        bits[i / 64] = alphanumerics_32(text + i) | alphanumerics_32(text + i + 32) << 32;
}

static void hash_parts(uint32_t *hashes, const uint32_t *const *parts, uint32_t seed,
                       size_t n_parts, size_t n)
{
    const __m256i multiplier = _mm256_set1_epi32((int)HASH_MIX_MULTIPLIER);
    for (size_t i = 0; i < n; i += 8) {
        __m256i hash = _mm256_set1_epi32((int)seed);
        for (size_t p = 0; p < n_parts; p++) {
            hash = _mm256_xor_si256(hash, _mm256_loadu_si256((const __m256i *)(parts[p] + i)));
            hash = _mm256_mullo_epi32(hash, multiplier);
            hash = _mm256_xor_si256(hash, _mm256_srli_epi32(hash, HASH_MIX_SHIFT));
        }
        _mm256_storeu_si256((__m256i *)(hashes + i), hash);
    }
}

static uint64_t equal_32(__m256i sums, __m256i wanted)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(sums, wanted));
}

static void best_labels(uint32_t *labels, const int8_t *table, const uint32_t *rows,
                        uint32_t row_mask, size_t stride, size_t n_rows, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        __m256i low = _mm256_setzero_si256(), high = low;
        size_t ahead = item_ahead(i, n);
        for (size_t r = 0; r < n_rows; r++) {
            __builtin_prefetch(label_row(table, rows[r * stride + ahead], row_mask));
            const __m256i *row = (const __m256i *)label_row(table, rows[r * stride + i], row_mask);
            low = _mm256_adds_epi8(low, _mm256_loadu_si256(row));
            high = _mm256_adds_epi8(high, _mm256_loadu_si256(row + 1));
        }
        __m256i most = greatest_byte(_mm256_max_epi8(low, high));
        labels[i] = (uint32_t)__builtin_ctzll(equal_32(low, most) | equal_32(high, most) << 32);
    }
}

const kernel_set avx2_kernels = {"avx2", mark_alphanumerics, hash_parts, best_labels};
