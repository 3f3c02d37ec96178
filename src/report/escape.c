#include "report/escape.h"

#include <string.h>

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

static size_t skip_plain(slice text, size_t position)
{
    while (position < text.n && text.at[position] >= ' ' && text.at[position] <= '~' &&
           text.at[position] != '"' && text.at[position] != '\\')
        position++;
    return position;
}

void add_json_string(buffer *out, slice text)
{
    buffer_putc(out, '"');
    for (size_t position = 0; position < text.n;) {
        size_t start = position;
        position = skip_plain(text, start);
        buffer_add(out, text.at + start, position - start);
        if (position == text.n)
            break;
        int32_t c = next_character(text, &position);
        if (c == '"' || c == '\\')
            buffer_printf(out, "\\%c", c);
        else if (is_control(c))
            buffer_printf(out, "\\u%04x", (unsigned)c);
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
    buffer_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)c);
    return out->n - before;
}

size_t add_terminal_text(buffer *out, slice text)
{
    size_t columns = 0;
    for (size_t position = 0; position < text.n;)
        columns += add_visible(out, next_character(text, &position));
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
    for (size_t position = 0; position < text.n;) {
        size_t start = position;
        while (position < text.n && text.at[position] >= ' ' && text.at[position] <= '~' &&
               !entity_for(text.at[position]))
            position++;
        buffer_add(out, text.at + start, position - start);
        if (position == text.n)
            break;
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
