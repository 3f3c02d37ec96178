#include "text/python_str.h"

#include <unicode/uchar.h>

#include "text/ascii.h"
#include "text/unicode.h"

enum {
    DOTTED_CAPITAL_I = 0x130,
    DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2
};

bool python_isalpha(int32_t code_point)
{
    return u_isalpha(code_point);
}

bool python_isupper(int32_t code_point)
{
    return u_isUUppercase(code_point);
}

bool python_isdigit(int32_t code_point)
{
    int32_t type = u_getIntPropertyValue(code_point, UCHAR_NUMERIC_TYPE);
    return type == U_NT_DECIMAL || type == U_NT_DIGIT;
}

bool python_isspace(int32_t code_point)
{
    return u_isspace(code_point);
}

/* Whether a cased letter comes next, going by `step` from `position` until `limit`. */
static bool cased_letter_next(slice text, size_t position, size_t limit,
                              int32_t (*step)(slice, size_t *))
{
    while (position != limit) {
        int32_t c = step(text, &position);
        if (!u_hasBinaryProperty(c, UCHAR_CASE_IGNORABLE))
            return u_hasBinaryProperty(c, UCHAR_CASED);
    }
    return false;
}

void python_lower(buffer *out, slice text)
{
    /* No character more than doubles. With this room, ASCII can be stored unchecked. */
    if (!buffer_room(out, 2 * text.n))
        return;
    for (size_t at = 0; at < text.n;) {
        size_t start = at;
        if (is_ascii(text.at[at])) {
            char c = text.at[at++];
            if (is_upper(c))
                c = to_lower(c);
            out->at[out->n++] = c;
            continue;
        }
        int32_t c = utf8_next(text, &at);
        bool is_final = c == CAPITAL_SIGMA && cased_letter_next(text, start, 0, utf8_previous) &&
                        !cased_letter_next(text, at, text.n, utf8_next);
        utf8_append(out, is_final ? FINAL_SIGMA : u_tolower(c));
        if (c == DOTTED_CAPITAL_I)
            utf8_append(out, DOT_ABOVE);
    }
}
