#include "formats/json_skim.h"

#include <stdint.h>
#include <string.h>

#include "formats/surrogates.h"
#include "text/ascii.h"
#include "text/unicode.h"

#define DEEPEST_VALUE 32
#define MOST_MEMBERS 16384
#define MOST_INTEGER_DIGITS 18

/* Each function that takes `at` returns what follows the thing that it reads, or null. */

static const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static const char *read_escape(buffer *out, const char *at)
{
    static const char short_forms[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                          ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    if (is_ascii(at[1]) && short_forms[(size_t)at[1]]) {
        out->at[out->n++] = short_forms[(size_t)at[1]];
        return at + 2;
    }
    int32_t unit = json_escaped_unit(at);
    if (is_high_surrogate(unit)) {
        int32_t low = json_escaped_unit(at += JSON_ESCAPE_SIZE);
        unit = is_low_surrogate(low) ? join_surrogates(unit, low) : -1;
    }
    if (unit < 0 || is_low_surrogate(unit))
        return nullptr;
    utf8_append(out, unit);
    return at + JSON_ESCAPE_SIZE;
}

/* `out` has the room, since no string is longer than its spelling. */
static const char *read_string(buffer *out, const char *at)
{
    for (at++; at && *at != '"';) {
        size_t n = *at == '\\' ? 0 : strcspn(at, "\"\\");
        memcpy(out->at + out->n, at, n);
        out->n += n;
        at += n;
        if (*at != '"')
            at = *at ? read_escape(out, at) : nullptr;
    }
    return at ? at + 1 : nullptr;
}

/* With its colon. A name that has escapes is not taken. */
static const char *read_name(slice *name, const char *at)
{
    if (*at++ != '"')
        return nullptr;
    *name = (slice){at, strcspn(at, "\"\\")};
    if (at[name->n] != '"' || *(at = skip_space(at + name->n + 1)) != ':')
        return nullptr;
    return skip_space(at + 1);
}

static const char *skip_digits(const char *at)
{
    if (!is_digit(*at))
        return nullptr;
    while (is_digit(*at))
        at++;
    return at;
}

static const char *skip_integer(const char *at)
{
    at += *at == '-';
    return *at == '0' ? at + 1 : skip_digits(at);
}

static const char *skip_scalar(buffer *strings, const char *at)
{
    if (*at == '"')
        return read_string(strings, at);
    const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
    if (*at == *word)
        return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : nullptr;
    if ((at = skip_integer(at)) && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static const char *skip_value(buffer *strings, const char *at)
{
    char closers[DEEPEST_VALUE];
    for (size_t depth = 0; at;) {
        bool opens = *at == '{' || *at == '[';
        if (opens && depth == DEEPEST_VALUE)
            return nullptr;
        if (opens)
            closers[depth++] = *at++ == '{' ? '}' : ']';
        else if (!(at = skip_scalar(strings, at)))
            return nullptr;
        for (; depth > 0 && *(at = skip_space(at)) == closers[depth - 1]; depth--, at++)
            opens = false;
        if (depth == 0)
            return at;
        if (!opens && *at++ != ',')
            return nullptr;
        at = skip_space(at);
        if (closers[depth - 1] == '}')
            at = read_name(&(slice){}, at);
    }
    return nullptr;
}

static const char *read_member(json_member *out, buffer *strings, const char *at)
{
    size_t start = strings->n;
    const char *value = read_name(&out->name, at);
    if (!value || !(at = skip_value(strings, value)))
        return nullptr;
    out->kind = *value == '"' ? VALUE_STRING : *value == 'n' ? VALUE_NULL : VALUE_OTHER;
    if (skip_integer(value) == at && at - value <= MOST_INTEGER_DIGITS &&
        strncmp(value, "-0", 2) != 0) {
        out->kind = VALUE_INTEGER;
        buffer_add(strings, value, (size_t)(at - value));
    }
    out->value = (slice){strings->at + start, strings->n - start};
    strings->at[strings->n++] = '\0';
    return skip_space(at);
}

bool skim_json_object(member_list *out, buffer *strings, slice object)
{
    out->n = 0;
    if (*object.at != '{' || !buffer_reset(strings, object.n))
        return false;
    strings->n = 0;
    const char *at = object.at;
    do {
        json_member member;
        if (!(at = read_member(&member, strings, skip_space(at + 1))) || !array_push(out, member))
            return false;
    } while (*at == ',' && out->n < MOST_MEMBERS);
    return *at == '}' && at + 1 == object.at + object.n;
}
