#include "text/markup.h"

#include <string.h>

#include "text/ascii.h"
#include "text/unicode.h"

#define EM_DASH 0x2014
#define MAX_NUMBER_BYTES 8
#define MAX_LABEL_BYTES 32

/* Arrows and ticks, and the private characters that Word's symbol fonts paste as. */
static bool is_list_symbol(int32_t c)
{
    return c == '-' || c == '+' || c == EM_DASH || (c >= 0x2700 && c <= 0x27BF) ||
           (c >= 0xF000 && c <= 0xF0FF);
}

static size_t skip_bullet(slice text, size_t start, bool starts_line)
{
    const char *at = text.at + start;
    if (at[0] == '[' && (at[1] == ' ' || to_lower(at[1]) == 'x') && at[2] == ']' && at[3] == ' ')
        return start + 3; /* A task's box. */
    if (starts_line && at[0] == 'o' && at[1] == '\t')
        return start + 1;
    size_t end = start;
    bool after_blank = start == 0 || is_blank(at[-1]);
    return is_list_symbol(utf8_next(text, &end)) && after_blank && is_blank(text.at[end]) ? end
                                                                                          : start;
}

/* The length of "12", "1.2", "b" or "iv". */
static size_t count_length(const char *at)
{
    size_t n = 0;
    if (is_digit(at[0]))
        while (n < MAX_NUMBER_BYTES && (is_digit(at[n]) || (at[n] == '.' && is_digit(at[n + 1]))))
            n++;
    else
        while (n < MAX_NUMBER_BYTES && (at[n] == 'i' || at[n] == 'v' || at[n] == 'x'))
            n++;
    return n == 0 && is_letter(at[0]) ? 1 : n;
}

static size_t skip_number(const char *text, size_t start, bool starts_line)
{
    bool opened = text[start] == '(';
    const char *count = text + start + opened;
    size_t n = count_length(count), end = start + opened + n;
    bool dotted = n > 2 && memchr(count, '.', n), small = n <= (starts_line ? 3u : 2u);
    if (n == 0 || (is_digit(*count) && !small && !(dotted && starts_line)))
        return start;
    if (dotted && !opened && text[end] == ' ' && is_upper(text[end + 1]))
        return end;
    /* A capital and a full stop are an initial. */
    bool stopped =
        text[end] == '.' && !opened && (is_digit(*count) || (starts_line && is_lower(*count)));
    bool followed = is_blank(text[end + 1]) || text[end + 1] == '*';
    return (stopped || text[end] == ')') && followed ? end + 1 : start;
}

size_t skip_list_mark(slice text, size_t start, bool starts_line)
{
    size_t end = skip_bullet(text, start, starts_line);
    return end > start ? end : skip_number(text.at, start, starts_line);
}

size_t skip_note_mark(slice text, size_t start)
{
    if (text.at[start] != '[' || text.at[start + 1] != '^')
        return start;
    size_t end = start + 2;
    while (end - start < MAX_LABEL_BYTES && (is_alphanumeric(text.at[end]) || text.at[end] == '-'))
        end++;
    return end > start + 2 && text.at[end] == ']' ? end + 1 : start;
}
