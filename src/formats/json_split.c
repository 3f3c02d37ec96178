#include "formats/json_split.h"

#include <string.h>

/* Returns the position after the string's end, or the end of the bytes. No string holds a line
 * break, so one ends it too: a lost quote then spoils a row instead of the rest of the file. */
static size_t skip_string(json_splitter *s, slice bytes, size_t position)
{
    const char *at = bytes.at + position, *end = bytes.at + bytes.n;
    while (at < end && s->in_string) {
        if (s->escaped) {
            s->escaped = false;
            at++;
            continue;
        }
        const char *stop = memchr(at, '"', (size_t)(end - at));
        stop = stop ? stop : end;
        const char *newline = memchr(at, '\n', (size_t)(stop - at));
        const char *backslashes = stop;
        while (backslashes > at && backslashes[-1] == '\\')
            backslashes--;
        s->escaped = !newline && (stop - backslashes) % 2 == 1;
        s->in_string = !newline && (s->escaped || stop == end);
        at = newline ? newline : s->in_string ? stop : stop + 1;
    }
    return (size_t)(at - bytes.at);
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* Whether a mark cannot belong to the value so far, and so belongs to the next. */
static bool ends_before(const json_splitter *s, char c)
{
    if (s->depth == 0)
        return s->last && (c == ',' || c == ']' || c == '\n' || c == '{');
    bool in_object = s->objects & 1;
    return in_object && ((c == '{' && s->last != ':') || (c == ']' && s->depth == 1));
}

bool json_value_ends(json_splitter *s, slice bytes, size_t *position)
{
    while (*position < bytes.n) {
        if (s->in_string) {
            *position = skip_string(s, bytes, *position);
            continue;
        }
        char c = bytes.at[*position];
        /* A quote that is not followed as a string's end would be did not end one. */
        if (s->last == '"' && !is_space(c) && !strchr(",:]}\n", c)) {
            s->in_string = true;
            continue;
        }
        if (ends_before(s, c))
            return true;
        ++*position;
        if (is_space(c) || (c == '\n' && s->last != '"'))
            continue;
        s->last = (char)(c ? c : '0');
        s->in_string = c == '"';
        if (c == '{' || c == '[') {
            s->depth++;
            s->objects = s->objects << 1 | (c == '{');
        } else if (c == '}' || c == ']') {
            s->objects >>= 1;
            if (s->depth == 0 || --s->depth == 0)
                return true;
        }
    }
    return false;
}
