/* Every kernel set against the plain one, around its vector widths. */
#include "unit.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/random.h"
#include "kernels/kernels.h"

#define MOST 200
#define MARGIN 2
#define ROOM (MOST + KERNEL_BLOCK)

extern const kernel_set emulated_avx512_kernels;

static const kernel_set *set_at(size_t index)
{
    return index == 0 ? &emulated_avx512_kernels : kernel_set_at(index - 1);
}

TEST(alphanumerics_are_those_of_the_c_locale)
{
    char text[256];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)(i * 37);
    for (size_t s = 0; set_at(s); s++) {
        for (size_t n = 0; n <= sizeof text; n++) {
            uint64_t bits[sizeof text / 64] = {};
            set_at(s)->mark_alphanumerics(bits, text, n);
            for (size_t i = 0; i < n; i++)
                assert_int_equal(bits[i / 64] >> i % 64 & 1, isalnum((unsigned char)text[i]) != 0);
        }
    }
}

TEST(hashes_are_those_of_hash_mix)
{
    uint32_t values[ROOM + 3], hashes[ROOM];
    uint64_t random = 1;
    for (size_t i = 0; i < ROOM + 3; i++)
        values[i] = (uint32_t)random_next(&random);
    const uint32_t *parts[] = {values + 3, values, values + 1};
    for (size_t s = 0; set_at(s); s++) {
        for (size_t n = 0; n <= MOST; n++) {
            size_t n_parts = 1 + n % 3;
            set_at(s)->hash_parts(hashes, parts, 77, n_parts, n);
            for (size_t i = 0; i < n; i++) {
                uint32_t expected = 77;
                for (size_t p = 0; p < n_parts; p++)
                    expected = hash_mix(expected, parts[p][i]);
                assert_int_equal(hashes[i], expected);
            }
        }
    }
}

TEST(the_best_label_is_the_first_greatest)
{
    int8_t table[2][ROW_WIDTH];
    const uint32_t rows[2][KERNEL_BLOCK] = {{0}, {3}}; /* The second is masked to 1. */
    for (size_t s = 0; set_at(s); s++) {
        for (uint32_t column = 0; column < ROW_WIDTH; column++) {
            uint32_t label;
            memset(table, -60, sizeof table);
            table[0][column] = table[1][ROW_WIDTH - 1] = -5;
            set_at(s)->best_labels(&label, &table[0][0], &rows[0][0], 1, KERNEL_BLOCK, 2, 1);
            assert_int_equal(label, column);
        }
    }
}

TEST(labels_match_the_plain_kernel)
{
    static int8_t table[64 * ROW_WIDTH];
    static uint32_t rows[256 * MOST + KERNEL_BLOCK];
    const size_t row_counts[] = {1, 2, 9, 16, 256};
    uint64_t random = 2;
    for (size_t trial = 0; trial < 40; trial++) {
        size_t n = random_below(&random, MOST), n_rows = row_counts[trial % 5];
        size_t range = trial % 2 ? 256 : 4; /* The one saturates, and the other makes ties. */
        for (size_t i = 0; i < sizeof table; i++)
            table[i] = (int8_t)((int)random_below(&random, range) - (int)range / 2);
        for (size_t i = 0; i < n_rows * MOST; i++)
            rows[i] = (uint32_t)random_next(&random);
        uint32_t expected[MOST + 1] = {};
        plain_kernels.best_labels(expected, table, rows, 63, MOST, n_rows, n);
        for (size_t s = 0; set_at(s); s++) {
            uint32_t labels[MOST + 1] = {};
            set_at(s)->best_labels(labels, table, rows, 63, MOST, n_rows, n);
            assert_memory_equal(labels, expected, sizeof labels);
        }
    }
}

/* The definition, by comparing every pair. */
static weight_total share_slowly(double *shares, const int8_t *table, const uint32_t *hashes,
                                 size_t n)
{
    weight_total total = {};
    for (size_t i = 0; i < n; i++) {
        size_t first = i, count = 0;
        for (size_t j = 0; j < n; j++) {
            bool same = (hashes[i] ^ hashes[j]) >> (32 - IDENTITY_BITS) == 0;
            first = same && j < first ? j : first;
            count += same;
        }
        int8_t weight = table[hashes[first] & UINT8_MAX];
        total.sum += first == i ? weight : 0;
        total.n_distinct += first == i;
        *(shares + i - MARGIN) += weight / (2.0 * (double)count);
        shares[i] += weight / (2.0 * (double)count);
    }
    return total;
}

/* One memory serves all the rows, so its clock runs out several times. */
TEST(each_distinct_feature_counts_once_and_is_shared_out)
{
    static feature_memory met;
    int8_t table[UINT8_MAX + 1];
    uint32_t hashes[MAX_ROW_ITEMS + KERNEL_BLOCK] = {};
    const int offsets[] = {-MARGIN, 0};
    uint64_t random = 3;
    for (size_t i = 0; i < sizeof table; i++)
        table[i] = (int8_t)random_next(&random);
    for (size_t n = 1; n <= MAX_ROW_ITEMS; n += n < MOST ? 1 : 8) {
        for (size_t i = 0; i < n; i++)
            hashes[i] = (uint32_t)(random_below(&random, n) << (32 - IDENTITY_BITS) |
                                   random_below(&random, sizeof table));
        double expected[MARGIN + MAX_ROW_ITEMS] = {};
        weight_total wanted = share_slowly(expected + MARGIN, table, hashes, n);
        for (size_t s = 0; set_at(s); s++) {
            feature_row row;
            double shares[MARGIN + MAX_ROW_ITEMS] = {};
            weight_total total = set_at(s)->look_up(&row, &met, table, hashes, UINT8_MAX, n);
            assert_int_equal(total.sum, wanted.sum);
            assert_int_equal(total.n_distinct, wanted.n_distinct);
            set_at(s)->share_weights(shares + MARGIN, &row, offsets, 2, n);
            assert_memory_equal(shares, expected, sizeof shares);
        }
    }
}

TEST(records_are_spread_over_just_their_columns)
{
    uint32_t records[7][RECORD_WIDTH], picks[ROOM];
    uint64_t random = 4;
    for (size_t i = 0; i < (size_t)7 * RECORD_WIDTH; i++)
        records[i / RECORD_WIDTH][i % RECORD_WIDTH] = 1 + (uint32_t)i;
    for (size_t i = 0; i < ROOM; i++)
        picks[i] = (uint32_t)random_below(&random, 7);
    for (size_t s = 0; set_at(s); s++) {
        for (size_t n = 0; n <= MOST; n++) {
            uint32_t columns[RECORD_WIDTH * ROOM] = {};
            size_t n_columns = n % (RECORD_WIDTH + 1);
            set_at(s)->spread_records(columns, ROOM, n_columns, records, picks, n);
            for (size_t c = 0; c < RECORD_WIDTH; c++)
                for (size_t i = 0; i < n; i++)
                    assert_int_equal(columns[c * ROOM + i],
                                     c < n_columns ? records[picks[i]][c] : 0);
        }
    }
}

int main(void)
{
    for (size_t s = 0; kernel_set_at(s); s++)
        print_message("kernels run natively: %s\n", kernel_set_at(s)->name);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alphanumerics_are_those_of_the_c_locale),
        cmocka_unit_test(hashes_are_those_of_hash_mix),
        cmocka_unit_test(the_best_label_is_the_first_greatest),
        cmocka_unit_test(labels_match_the_plain_kernel),
        cmocka_unit_test(each_distinct_feature_counts_once_and_is_shared_out),
        cmocka_unit_test(records_are_spread_over_just_their_columns),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
