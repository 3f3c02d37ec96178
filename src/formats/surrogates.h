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

/* 1 for the escape of a high surrogate, 2 for a low one. */
static inline int surrogate_half(const char *escape, const char *end)
{
    if ((size_t)(end - escape) < JSON_ESCAPE_SIZE || escape[0] != '\\' || escape[1] != 'u' ||
        (escape[2] != 'd' && escape[2] != 'D') || !escape[3])
        return 0;
    return strchr("89abAB", escape[3]) ? 1 : strchr("cdefCDEF", escape[3]) ? 2 : 0;
}

/* The offset of the first such escape; `n` if there is none. */
static inline size_t find_lone_surrogate(const char *json, size_t n)
{
    const char *end = json + n;
    for (const char *at = json; (at = memchr(at, '\\', (size_t)(end - at))) && end - at > 1;) {
        int half = surrogate_half(at, end);
        bool is_pair = half == 1 && surrogate_half(at + JSON_ESCAPE_SIZE, end) == 2;
        if (half && !is_pair)
            return (size_t)(at - json);
        at += is_pair ? 2 * JSON_ESCAPE_SIZE : 2;
    }
    return n;
}

#endif
