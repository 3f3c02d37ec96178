/* The halves of a character in UTF-16, as JSON, RTF and Excel escape them. json-c reads half of a
 * surrogate pair as U+FFFD, so such an escape must be found in the source. All in this header,
 * because the server parses JSON too. */
#ifndef HLD_FORMATS_SURROGATES_H
#define HLD_FORMATS_SURROGATES_H

#include <stdint.h>
#include <string.h>

#define JSON_ESCAPE_SIZE (sizeof "\\uD800" - 1)

static inline bool is_high_surrogate(int32_t unit)
{
    return unit >= 0xD800 && unit < 0xDC00;
}

static inline bool is_low_surrogate(int32_t unit)
{
    return unit >= 0xDC00 && unit < 0xE000;
}

static inline int32_t join_surrogates(int32_t high, int32_t low)
{
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

/* The code unit that four hexadecimal digits spell, or -1. It stops at the first other byte. */
static inline int32_t hexadecimal_unit(const char *digits)
{
    int32_t unit = 0;
    for (size_t i = 0; i < 4; i++) {
        char c = digits[i], letter = (char)(c | 0x20);
        bool is_decimal = c >= '0' && c <= '9';
        if (!is_decimal && (letter < 'a' || letter > 'f'))
            return -1;
        unit = 16 * unit + (is_decimal ? c - '0' : letter - 'a' + 10);
    }
    return unit;
}

/* The code unit of "\u00e9", or -1. */
static inline int32_t json_escaped_unit(const char *at)
{
    return at[0] == '\\' && at[1] == 'u' ? hexadecimal_unit(at + 2) : -1;
}

static inline int32_t json_escaped_unit_before(const char *at, const char *end)
{
    return (size_t)(end - at) < JSON_ESCAPE_SIZE ? -1 : json_escaped_unit(at);
}

/* The offset of the first escape of half a pair; `n` if there is none. */
static inline size_t find_lone_surrogate(const char *json, size_t n)
{
    const char *end = json + n;
    for (const char *at = json; (at = memchr(at, '\\', (size_t)(end - at))) && end - at > 1;) {
        int32_t unit = json_escaped_unit_before(at, end);
        bool is_pair = is_high_surrogate(unit) &&
                       is_low_surrogate(json_escaped_unit_before(at + JSON_ESCAPE_SIZE, end));
        if (!is_pair && (is_high_surrogate(unit) || is_low_surrogate(unit)))
            return (size_t)(at - json);
        at += is_pair ? 2 * JSON_ESCAPE_SIZE : 2;
    }
    return n;
}

#endif
