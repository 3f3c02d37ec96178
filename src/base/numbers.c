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

void buffer_add_exact(buffer *out, double number)
{
    char digits[MAX_NUMBER_BYTES];
    snprintf(digits, sizeof digits, "%.17g", number);
    char *point = strchr(digits, *nl_langinfo(RADIXCHAR));
    if (point)
        *point = '.';
    buffer_puts(out, digits);
    if (!strpbrk(digits, ".e"))
        buffer_puts(out, ".0");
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
