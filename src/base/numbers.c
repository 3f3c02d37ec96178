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

/* Writes backward from `end`, padding with zeros to `width`, and returns the first digit's place.
 */
static char *put_digits(char *end, uint64_t value, size_t width)
{
    char *first = end;
    for (; value > 0 || (size_t)(end - first) < width; value /= 10)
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
        char *end = digits + sizeof digits / 2, *first = put_digits(end, whole, 1);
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

void buffer_add_rounded(buffer *out, double number)
{
    const uint64_t billion = 1000000000;
    uint64_t billionths = (uint64_t)(fmin(fabs(number), 1e9) * 1e9 + 0.5);
    char digits[MAX_NUMBER_BYTES], *end = digits + sizeof digits;
    char *first = put_digits(end, billionths % billion, 9);
    *--first = '.';
    first = put_digits(first, billionths / billion, 1);
    if (number < 0 && billionths > 0)
        *--first = '-';
    while (end[-1] == '0' && end[-2] != '.')
        end--;
    buffer_add(out, first, (size_t)(end - first));
}

void buffer_add_count(buffer *out, size_t count)
{
    char digits[MAX_NUMBER_BYTES], *end = digits + sizeof digits;
    char *first = put_digits(end, count, 1);
    buffer_add(out, first, (size_t)(end - first));
}

int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}
