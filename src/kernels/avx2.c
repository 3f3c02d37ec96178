#include <immintrin.h>

#include "base/hash.h"
#include "kernels/loops.h"
#include "kernels/x86.h"

/* Independent chains in one loop, so that none waits for its own last step. */
#define SIDE_BY_SIDE ((size_t)4)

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
    for (size_t i = 0; i < n; i += 8 * SIDE_BY_SIDE) {
        __m256i hash[SIDE_BY_SIDE];
        for (size_t k = 0; k < SIDE_BY_SIDE; k++)
            hash[k] = _mm256_set1_epi32((int)seed);
        for (size_t p = 0; p < n_parts; p++) {
            for (size_t k = 0; k < SIDE_BY_SIDE; k++) {
                __m256i part = _mm256_loadu_si256((const __m256i *)(parts[p] + i) + k);
                hash[k] = _mm256_mullo_epi32(_mm256_xor_si256(hash[k], part), multiplier);
                hash[k] = _mm256_xor_si256(hash[k], _mm256_srli_epi32(hash[k], HASH_MIX_SHIFT));
            }
        }
        for (size_t k = 0; k < SIDE_BY_SIDE; k++)
            _mm256_storeu_si256((__m256i *)(hashes + i) + k, hash[k]);
    }
}

static uint64_t equal_32(__m256i sums, __m256i wanted)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(sums, wanted));
}

static void best_labels(uint32_t *labels, const int8_t *table, const uint32_t *rows,
                        uint32_t row_mask, size_t stride, size_t n_rows, size_t n)
{
    for (size_t i = 0; i < n; i += SIDE_BY_SIDE) {
        __m256i low[SIDE_BY_SIDE] = {}, high[SIDE_BY_SIDE] = {};
        size_t ahead = item_ahead(i, n);
        for (size_t r = 0; r < n_rows; r++) {
            for (size_t k = 0; k < SIDE_BY_SIDE; k++) {
                __builtin_prefetch(label_row(table, rows[r * stride + ahead + k], row_mask));
                auto row = (const __m256i *)label_row(table, rows[r * stride + i + k], row_mask);
                low[k] = _mm256_adds_epi8(low[k], _mm256_loadu_si256(row));
                high[k] = _mm256_adds_epi8(high[k], _mm256_loadu_si256(row + 1));
            }
        }
        for (size_t k = 0; k < SIDE_BY_SIDE; k++) {
            __m256i most = greatest_byte(_mm256_max_epi8(low[k], high[k]));
            uint64_t places = equal_32(low[k], most) | equal_32(high[k], most) << 32;
            if (i + k < n)
                labels[i + k] = (uint32_t)__builtin_ctzll(places);
        }
    }
}

const kernel_set avx2_kernels = KERNELS_NAMED("avx2");
