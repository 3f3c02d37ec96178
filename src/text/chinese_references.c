#include "text/chinese_references.h"

#include <string.h>

#include "text/ascii.h"

#define MAX_HEADING_BYTES 40
#define MAX_ENTRY_BYTES 600

/* The lines of a wrapped title may show nothing of a citation. */
#define MOST_PLAIN_LINES 2

/* Such as "五、参考文献", "【参考文献】" or "参 考 文 献". */
static bool is_heading(slice line)
{
    static const char *const names[] = {"参考文献", "参考资料",   "参考书目",
                                        "引用文献", "References", "REFERENCES"};
    char bare[MAX_HEADING_BYTES + 1] = {};
    if (line.n > MAX_HEADING_BYTES)
        return false;
    for (size_t i = 0, n = 0; i < line.n; i++)
        if (!is_blank(line.at[i]))
            bare[n++] = line.at[i];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(bare, names[i]))
            return true;
    return false;
}

/* It starts with "[1]", or has a kind of source such as "[J]" or "[EB/OL]", or has "(2020).". */
static bool cites(slice line)
{
    if (line.n > MAX_ENTRY_BYTES)
        return false;
    for (const char *at = line.at; at < line.at + line.n; at++) {
        if (*at == '[' &&
            (at == line.at ? is_digit(at[1]) : is_upper(at[1]) && (at[2] == ']' || at[3] == '/')))
            return true;
        if (*at == '(' && strspn(at + 1, "0123456789") == 4 && memcmp(at + 5, ").", 2) == 0)
            return true;
    }
    return false;
}

/* As the pages at the end of a wrapped entry are. */
static bool is_mostly_ascii(slice line)
{
    size_t n = 0;
    for (size_t i = 0; i < line.n; i++)
        n += is_ascii(line.at[i]);
    return 2 * n > line.n;
}

size_t chinese_reference_list_end(slice text, const text_line *heading)
{
    if (!is_heading(heading->content))
        return 0;
    size_t end = 0, n_plain = MOST_PLAIN_LINES;
    for (text_line line = *heading; line.next < text.n && n_plain <= MOST_PLAIN_LINES;) {
        line = line_at(text, line.next);
        if (line.content.n == 0)
            continue;
        bool is_tail =
            n_plain == 0 && line.content.n <= MAX_ENTRY_BYTES && is_mostly_ascii(line.content);
        n_plain = cites(line.content) || is_tail ? 0 : n_plain + 1;
        if (n_plain == 0)
            end = line_end(text, &line);
        else if (line.content.n > MAX_ENTRY_BYTES)
            break;
    }
    return end;
}
