#include "text/markup.h"

#include <string.h>

#include "text/ascii.h"
#include "text/unicode.h"

#define MAX_NUMBER_BYTES 8
#define MAX_LABEL_BYTES 32
#define MAX_LINK_TOKENS 32
#define MAX_LINK_BYTES 512
#define MAX_COMMENT_BYTES 160

/* Arrows and ticks, and the private characters that Word's symbol fonts paste as. */
static bool is_list_symbol(int32_t c)
{
    return c == '-' || c == '+' || (c >= 0x2190 && c <= 0x21FF) || (c >= 0x2600 && c <= 0x27BF) ||
           (c >= 0x27F0 && c <= 0x27FF) || (c >= 0x2B00 && c <= 0x2BFF) ||
           (c >= 0xF000 && c <= 0xF0FF);
}

static size_t skip_bullet(slice text, size_t start, bool starts_line)
{
    const char *at = text.at + start;
    if (at[0] == '[' && (at[1] == ' ' || to_lower(at[1]) == 'x') && at[2] == ']' && at[3] == ' ')
        return start + 3; /* A task's box. */
    if (starts_line && at[0] == 'o' && at[1] == '\t')
        return start + 1;
    size_t end = start + (at[0] == '-' && at[1] == '-');
    bool after_blank = start == 0 || is_blank(at[-1]);
    if (!after_blank || is_alphanumeric(at[0]) || !is_list_symbol(utf8_next(text, &end)))
        return start;
    end += at[0] == '-' && text.at[end] == '>';
    return is_blank(text.at[end]) ? end : start;
}

static bool is_roman(char c)
{
    return is_letter(c) && strchr("ivx", to_lower(c));
}

/* Whether "B." numbers an item, rather than standing for a name as in "E. coli" or "A. J. Cook". */
static bool is_item_capital(const char *at)
{
    const char *next = at + 2 + strspn(at + 2, " \t");
    return (at[0] <= 'H' || is_roman(at[0])) && !is_lower(next[0]) &&
           !(is_upper(next[0]) && next[1] == '.');
}

/* The length of "12", "1.2", "b" or "IV". */
static size_t count_length(const char *at)
{
    size_t n = 0;
    if (is_digit(at[0]))
        while (n < MAX_NUMBER_BYTES && (is_digit(at[n]) || (at[n] == '.' && is_digit(at[n + 1]))))
            n++;
    else
        while (n < MAX_NUMBER_BYTES && is_roman(at[n]) && is_upper(at[n]) == is_upper(at[0]))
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
    bool stopped = text[end] == '.' && !opened &&
                   (is_digit(*count) || n > 1 ||
                    (starts_line && (is_lower(*count) || is_item_capital(count))));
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

size_t skip_address(const char *text, size_t end, bool ascii_only)
{
    while (!is_blank(text[end]) && !strchr("<>()[]\"", text[end]) &&
           (is_ascii(text[end]) || !ascii_only))
        end++;
    while (strchr(".,;:!?'*_`", text[end - 1]))
        end--;
    return end;
}

/* The range holds box drawings and shapes. */
bool is_bullet(int32_t code_point)
{
    return code_point == 0x2022 || code_point == 0x2023 || code_point == 0x2043 ||
           code_point == MIDDLE_DOT || (code_point >= 0x2500 && code_point <= 0x25FF);
}

size_t skip_link(token_list *list, const char *text, size_t start)
{
    if (text[start + 1] != '(')
        return start;
    size_t end = start + 2;
    while (end - start < MAX_LINK_BYTES && text[end] != ')' && !is_blank(text[end]))
        end++;
    token *tokens = list->tokens.at;
    size_t n = list->tokens.n;
    for (size_t after = n; text[end] == ')' && after > 0 && n - after < MAX_LINK_TOKENS; after--) {
        if (text[tokens[after - 1].start] == '[' && after < n) {
            tokens[after].flags |= tokens[after - 1].flags;
            memmove(tokens + after - 1, tokens + after, (n - after) * sizeof *tokens);
            list->tokens.n--;
            return end + 1;
        }
    }
    return start;
}

bool opens_comment(slice text, size_t start)
{
    const char *end = memchr(text.at + start, '\n', MIN(text.n - start, MAX_COMMENT_BYTES));
    return end && (is_lower(end[1]) || (end[1] && strchr("#_@ \t", end[1])));
}
