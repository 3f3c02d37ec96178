#include "report/escape.h"

#include <string.h>

#include "text/printable.h"
#include "text/unicode.h"

#define REPLACEMENT_CHARACTER 0xFFFD

static int32_t next_character(slice text, size_t *position)
{
    int32_t code_point = utf8_next(text, position);
    return code_point < 0 ? REPLACEMENT_CHARACTER : code_point;
}

/* Codes that a terminal obeys, and those that break or reorder a line. */
static bool is_control(int32_t c)
{
    return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

/* Copies what needs no escape, and says whether anything else follows. */
static inline bool copy_printable(buffer *out, slice text, size_t *position, const char *stops)
{
    size_t start = *position;
    *position = skip_printable(text, start, stops);
    buffer_add(out, text.at + start, *position - start);
    return *position < text.n;
}

/* "\x1b" or "\u202e", as `n_digits` is 2 or 4. */
static void add_code(buffer *out, int32_t c, int n_digits)
{
    buffer_add(out, n_digits == 2 ? "\\x" : "\\u", 2);
    while (n_digits-- > 0)
        buffer_putc(out, "0123456789abcdef"[c >> 4 * n_digits & 0xF]);
}

void add_json_string(buffer *out, slice text)
{
    buffer_putc(out, '"');
    for (size_t position = 0; copy_printable(out, text, &position, "\"\\");) {
        int32_t c = next_character(text, &position);
        if (c == '"' || c == '\\')
            buffer_add(out, (char[]){'\\', (char)c}, 2);
        else if (is_control(c))
            add_code(out, c, 4);
        else
            utf8_append(out, c);
    }
    buffer_putc(out, '"');
}

static size_t add_visible(buffer *out, int32_t c)
{
    size_t before = out->n;
    if (!is_control(c)) {
        utf8_append(out, c);
        return c < 0x80 ? 1 : display_width(c);
    }
    add_code(out, c, c < 0x100 ? 2 : 4);
    return out->n - before;
}

size_t add_terminal_text(buffer *out, slice text)
{
    size_t columns = text.n;
    for (size_t position = 0; copy_printable(out, text, &position, "");) {
        size_t start = position, width = add_visible(out, next_character(text, &position));
        columns = columns + width - (position - start);
    }
    return columns;
}

static const char *entity_for(char c)
{
    return c == '<'   ? "&lt;"
           : c == '>' ? "&gt;"
           : c == '&' ? "&amp;"
           : c == '"' ? "&quot;"
                      : nullptr;
}

static void add_html(buffer *out, slice text, bool keep_lines)
{
    for (size_t position = 0; copy_printable(out, text, &position, "<>&\"");) {
        const char *entity = entity_for(text.at[position]);
        int32_t c = next_character(text, &position);
        if (entity)
            buffer_puts(out, entity);
        else if (keep_lines && (c == '\t' || c == '\r'))
            buffer_putc(out, (char)c);
        else if (keep_lines && ((c >= '\n' && c <= '\f') || c == 0x2028 || c == 0x2029))
            buffer_putc(out, '\n');
        else
            add_visible(out, c);
    }
}

void add_html_text(buffer *out, slice text)
{
    add_html(out, text, false);
}

void add_html_lines(buffer *out, slice text)
{
    add_html(out, text, true);
}

void add_csv_field(buffer *out, slice text)
{
    /* Some spreadsheets split at semicolons, which would start a new cell. */
    bool quoted = false;
    for (size_t i = 0; i < text.n; i++)
        quoted |= text.at[i] == '"' || text.at[i] == ',' || text.at[i] == ';';
    if (quoted)
        buffer_putc(out, '"');
    bool starts_cell = true;
    for (size_t position = 0; position < text.n;) {
        int32_t c = next_character(text, &position);
        if (starts_cell && (c == '=' || c == '+' || c == '-' || c == '@'))
            buffer_putc(out, '\'');
        if (c == '"')
            buffer_putc(out, '"');
        add_visible(out, c);
        starts_cell = c == ';' || (starts_cell && (c == ' ' || c == '"'));
    }
    if (quoted)
        buffer_putc(out, '"');
}
