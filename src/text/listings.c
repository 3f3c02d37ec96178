#include "text/listings.h"

#include "text/ascii.h"
#include "text/lines.h"
#include "text/words.h"

#define FEWEST_LINES 5
#define LEAST_SHARE 0.6 /* Of the bytes, with comments. */
#define LONGEST_LINE 200
#define TIME_REACH 32

static const char query_words[] =
    "select|from|where|and|or|join|left|inner|on|group|order|having|limit|insert|values|update|"
    "set|delete|create|alter|drop|primary|foreign|with|case|when|end|begin|commit|union";

/* "name: value", "- name:", "name = value" or "name=value", where a sentence would have a capital.
 */
static bool is_setting(slice line)
{
    const char *at = line.at + (line.at[0] == '-' && line.at[1] == ' ' ? 2 : 0), *name = at;
    while (is_alphanumeric(*at) || *at == '_' || *at == '-' || *at == '.')
        at++;
    if (!is_letter(*name))
        return false;
    return *at == ':' ? is_lower(*name) && is_blank(at[1]) : at[*at == ' '] == '=';
}

/* A time to the second, near the start. */
static bool is_log_entry(slice line)
{
    const char *colon = memchr(line.at + 1, ':', MIN(line.n - 1, TIME_REACH));
    return colon && is_digit(colon[-1]) && is_digit(colon[1]) && is_digit(colon[2]) &&
           colon[3] == ':';
}

static bool is_statement(slice line)
{
    char last = line.at[line.n - 1];
    slice rest = line, first = take_word(&rest);
    if (last == '{' || last == '}' || last == '(')
        return true;
    if ((last == ';' || last == ',') && memchr(first.at, '_', first.n))
        return true;
    /* A keyword in capitals, in a line that is not all capitals. */
    if (first.n < 2 || !is_upper(first.at[1]) || !is_listed(first, query_words))
        return false;
    bool has_lower_case = false;
    for (size_t i = 0; i < rest.n; i++)
        has_lower_case |= is_lower(rest.at[i]);
    return has_lower_case || rest.n == 0;
}

static bool is_comment(const char *line)
{
    return line[0] == '#' || line[0] == ';' || (line[0] == '-' && line[1] == '-') ||
           (line[0] == '/' && (line[1] == '/' || line[1] == '*'));
}

bool is_listing(slice text, const omission_list *left_out)
{
    size_t n_lines = 0, n_bytes = 0, n_other_bytes = 0, next = 0;
    size_t most_other_bytes = (size_t)((1 - LEAST_SHARE) * (double)text.n);
    for (text_line line = {}; line.next < text.n;) {
        if (n_other_bytes > most_other_bytes)
            return false;
        line = line_at(text, line.next);
        slice content = line.content;
        size_t start = (size_t)(content.at - text.at);
        while (next < left_out->n && left_out->at[next].end <= start)
            next++;
        if (content.n == 0 || (next < left_out->n && left_out->at[next].start <= start))
            continue;
        bool is_technical =
            is_log_entry(content) ||
            (content.n <= LONGEST_LINE && (is_setting(content) || is_statement(content)));
        n_lines += is_technical;
        *(is_technical || is_comment(content.at) ? &n_bytes : &n_other_bytes) += content.n;
    }
    return n_lines >= FEWEST_LINES &&
           (double)n_bytes >= LEAST_SHARE * (double)(n_bytes + n_other_bytes);
}
