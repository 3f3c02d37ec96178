#include <immintrin.h>

#include "base/hash.h"
#include "kernels/kernels.h"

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

static __m256i add_16_scores(__m256i sums, const int8_t *scores)
{
    return _mm256_add_epi16(sums, _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)scores)));
}

/* One bit for each of the 32 sums in `low` and `high` that equals `wanted`. */
static uint64_t equal_32(__m256i low, __m256i high, __m256i wanted)
{
    __m256i packed =
        _mm256_packs_epi16(_mm256_cmpeq_epi16(low, wanted), _mm256_cmpeq_epi16(high, wanted));
    return (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(packed, 0xD8));
}

static void best_labels(uint32_t *labels, const int8_t *table, const uint32_t *rows,
                        uint32_t row_mask, size_t stride, size_t n_rows, size_t n)
{
    /* Flipping these bits turns the greatest signed value into the least unsigned one. */
    const __m128i flip = _mm_set1_epi16(INT16_MAX);
    for (size_t i = 0; i < n; i++) {
        __m256i a = _mm256_setzero_si256(), b = a, c = a, d = a;
        size_t ahead = i + PREFETCH_DISTANCE < n ? i + PREFETCH_DISTANCE : i;
        for (size_t r = 0; r < n_rows; r++) {
            __builtin_prefetch(label_row(table, rows[r * stride + ahead], row_mask));
            const int8_t *row = label_row(table, rows[r * stride + i], row_mask);
            a = add_16_scores(a, row);
            b = add_16_scores(b, row + 16);
            c = add_16_scores(c, row + 32);
            d = add_16_scores(d, row + 48);
        }
        __m256i most = _mm256_max_epi16(_mm256_max_epi16(a, b), _mm256_max_epi16(c, d));
        __m128i half =
            _mm_max_epi16(_mm256_castsi256_si128(most), _mm256_extracti128_si256(most, 1));
        __m128i greatest = _mm_xor_si128(_mm_minpos_epu16(_mm_xor_si128(half, flip)), flip);
        __m256i wanted = _mm256_broadcastw_epi16(greatest);
        labels[i] =
            (uint32_t)__builtin_ctzll(equal_32(a, b, wanted) | equal_32(c, d, wanted) << 32);
    }
}

const kernel_set avx2_kernels = {"avx2", mark_alphanumerics, hash_parts, best_labels};
