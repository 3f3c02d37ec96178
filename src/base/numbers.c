#include "base/numbers.h"

#include <langinfo.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MAX_NUMBER_BYTES 64

bool parse_number(double *out, slice text)
{
    char copy[MAX_NUMBER_BYTES], *end;
    if (text.n == 0 || text.n >= sizeof copy)
        return false;
    memcpy(copy, text.at, text.n);
    copy[text.n] = '\0';
    char *point = strchr(copy, '.');
    if (point)
        *point = *nl_langinfo(RADIXCHAR);
    *out = strtod(copy, &end);
    return end == copy + text.n && isfinite(*out);
}

/* Writes backward from `end`, and returns the first digit's place. */
static char *put_digits(char *end, uint64_t value)
{
    char *first = end;
    for (; value > 0 || first == end; value /= 10)
        *--first = (char)('0' + value % 10);
    return first;
}

/* printf is slow enough to matter with six numbers a text, so the usual ones go a short way. */
void buffer_add_exact(buffer *out, double number)
{
    char digits[MAX_NUMBER_BYTES];
    double size = fabs(number);
    if (size >= 0x1p-7 && size < 0x1p52) {
        /* Here the fraction is a whole number of 2^-60. */
        const uint64_t one = (uint64_t)1 << 60;
        uint64_t whole = (uint64_t)size, fraction = (uint64_t)((size - (double)whole) * 0x1p60);
        char *end = digits + sizeof digits / 2, *first = put_digits(end, whole);
        size_t n_significant = whole > 0 ? (size_t)(end - first) : 0;
        *end++ = '.';
        do {
            fraction *= 10;
            n_significant += n_significant > 0 || fraction >= one;
            *end++ = (char)('0' + fraction / one);
            fraction %= one;
        } while (fraction > 0 &&
                 n_significant < 18); /* One more, since this cuts and does not round. */
        if (number < 0)
            *--first = '-';
        buffer_add(out, first, (size_t)(end - first));
        return;
    }
    snprintf(digits, sizeof digits, "%.17g", number);
    char *point = strchr(digits, *nl_langinfo(RADIXCHAR));
    if (point)
        *point = '.';
    buffer_puts(out, digits);
    if (!strpbrk(digits, ".e"))
        buffer_puts(out, ".0");
}

/* The eight digits of a number below 10^8, as values, with the first in the lowest byte. Each step
 * divides all the lanes of one word at once. */
static uint64_t eight_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

/* Writes eight bytes, whatever `n_digits`. */
static char *put_eight(char *at, uint64_t digits, size_t n_digits)
{
    digits |= 0x3030303030303030;
    memcpy(at, &digits, sizeof digits);
    return at + n_digits;
}

/* An explanation has six numbers for each token, so these two write in place, without a loop. */
void buffer_add_count(buffer *out, size_t count)
{
    const size_t limit = 100000000;
    if (count >= limit) {
        buffer_printf(out, "%zu", count);
        return;
    }
    char *at = buffer_room(out, sizeof(uint64_t));
    uint64_t digits = eight_digits(count);
    size_t n_zeros = (size_t)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    if (at)
        out->n = (size_t)(put_eight(at, digits >> 8 * n_zeros, 8 - n_zeros) - out->at);
}

void buffer_add_rounded(buffer *out, double number)
{
    const uint64_t billion = 1000000000, tenth = billion / 10;
    double size = fabs(number) < 1e9 ? fabs(number) : 1e9;
    uint64_t billionths = (uint64_t)(int64_t)(size * 1e9 + 0.5), fraction = billionths % billion;
    char *at = buffer_room(out, MAX_NUMBER_BYTES);
    if (!at)
        return;
    *at = '-';
    out->n += (number < 0) & (billionths > 0);
    if (billionths < billion)
        out->at[out->n++] = '0';
    else
        buffer_add_count(out, billionths / billion);
    at = out->at + out->n;
    at[0] = '.';
    at[1] = (char)('0' + fraction / tenth);
    uint64_t digits = eight_digits(fraction % tenth);
    size_t n_digits = digits ? 8 - (size_t)__builtin_clzll(digits) / 8 : 0;
    out->n = (size_t)(put_eight(at + 2, digits, n_digits) - out->at);
}

int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}
