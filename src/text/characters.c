#include "text/characters.h"

#include <string.h>

#include "text/ascii.h"
#include "text/markup.h"
#include "text/scanner.h"

#define LONGEST_ITEM_NUMBER 2
#define SHORTEST_RULE 3
#define COUNTED_AT_ONCE 240 /* Whole vectors, and few enough for a byte to count. */
#define LIST_COMMA "\xE3\x80\x81"

size_t count_characters(slice text)
{
    size_t n_characters = 0;
    for (size_t first = 0; first < text.n; first += COUNTED_AT_ONCE) {
        uint8_t count = 0; /* So that the loop works on a vector of bytes. */
        for (size_t i = first; i < MIN(first + COUNTED_AT_ONCE, text.n); i++)
            count += opens_character(text.at[i]);
        n_characters += count;
    }
    return n_characters;
}

bool is_written_in_characters(slice text)
{
    size_t n_characters = count_characters(text), n_words = 0;
    if (n_characters == 0 || 4 * n_characters > text.n)
        return n_characters > 0;
    bool in_word = false;
    for (size_t i = 0; i < text.n; i++) {
        unsigned char byte = (unsigned char)text.at[i];
        if (utf8_is_continuation(text.at[i]))
            continue;
        bool is_of_word =
            is_letter(text.at[i]) || (byte >= 0xC3 && byte < 0xE2) || (byte > 0xE9 && byte < 0xEF);
        n_words += is_of_word && !in_word;
        in_word = is_of_word;
    }
    return n_characters > n_words;
}

static size_t numeral_length(const char *at)
{
    static const char numerals[] = "一二三四五六七八九十";
    for (const char *numeral = numerals; *numeral; numeral += 3)
        if (memcmp(at, numeral, 3) == 0)
            return 3;
    return is_digit(*at);
}

/* Moves past "1.", "2、", "(3)", "四、" or "-". Returns `start` where there is none. */
static size_t skip_item_mark(const char *text, size_t start)
{
    if (text[start] == '-' && text[start + 1] != '-' && !is_digit(text[start + 1]))
        return start + 1;
    size_t first = start + (text[start] == '('), end = first;
    for (size_t n = 0; n < LONGEST_ITEM_NUMBER; n++)
        end += numeral_length(text + end);
    if (end == first)
        return start;
    if (text[end] == ')' || (text[end] == '.' && first == start && !is_digit(text[end + 1])))
        return end + 1;
    return first == start && memcmp(text + end, LIST_COMMA, 3) == 0 ? end + 3 : start;
}

/* A Latin word, a number such as 3.14, or an address. */
static size_t scan_latin(scanner *s, size_t start)
{
    const char *text = s->text.at;
    size_t end = start;
    while (is_alphanumeric(text[end]) ||
           (text[end] == '.' && is_digit(text[end - 1]) && is_digit(text[end + 1])))
        end++;
    if (memcmp(text + end, "://", 3) == 0 || memcmp(text + start, "www.", 4) == 0)
        end = skip_address(text, end, true);
    return emit(s, start, end, TOKEN_WORD);
}

/* A run of stops or hyphens is one token, however long it was typed. */
static size_t scan_run(scanner *s, size_t start)
{
    size_t end = start + strspn(s->text.at + start, (char[]){s->text.at[start], '\0'});
    emit(s, start, MIN(end, start + 2), 0);
    s->item_may_start = s->text.at[start] == '.';
    return end;
}

/* Returns `start` where there is none. */
static size_t skip_markdown(scanner *s, size_t start)
{
    const char *text = s->text.at;
    bool starts_line = s->layout & TOKEN_STARTS_LINE;
    size_t run = starts_line ? strspn(text + start, "-=") : 0;
    if (run >= SHORTEST_RULE && is_blank(text[start + run]))
        return start + run;
    if (starts_line && text[start] == '#' && text[start + 1] != '#' &&
        opens_comment(s->text, start))
        s->layout |= TOKEN_AFTER_HASH;
    if (text[start] == '[' || text[start] == ']')
        return text[start] == '[' ? skip_note_mark(s->text, start)
                                  : skip_link(s->list, text, start);
    return start + (strchr("*_`|#\\", text[start]) != nullptr);
}

static size_t scan_mark(scanner *s, size_t start)
{
    char mark = s->text.at[start];
    size_t end = skip_markdown(s, start);
    if (end > start)
        return end;
    if (mark == '.' || mark == '-')
        return scan_run(s, start);
    uint32_t flags = 0;
    if (mark == '"' || mark == '\'') {
        bool *is_open = &s->in_quotes[mark == '"'];
        flags = (*is_open = !*is_open) ? TOKEN_OPENS_QUOTE : TOKEN_CLOSES_QUOTE;
    }
    emit(s, start, start + 1, flags);
    s->item_may_start = strchr(":;!?", mark) != nullptr;
    return start + 1;
}

static size_t scan_next(scanner *s, size_t start)
{
    const char *text = s->text.at;
    size_t end = s->item_may_start ? skip_item_mark(text, start) : start;
    if (end > start)
        return end;
    if (common_ideograph_length(text + start, 3))
        return emit(s, start, start + 3, TOKEN_WORD);
    if (is_blank(text[start]))
        return scan_blank(s, start);
    if (is_ascii(text[start]))
        return is_alphanumeric(text[start]) ? scan_latin(s, start) : scan_mark(s, start);
    int32_t code_point = utf8_next(s->text, &end);
    if (is_bullet(code_point) && code_point != MIDDLE_DOT)
        return end;
    return emit(s, start, end, classify_character(code_point) != CHARACTER_SYMBOL ? TOKEN_WORD : 0);
}

size_t scan_characters(token_list *list, slice text, size_t position, size_t end, bool *ok)
{
    scanner s = scanner_at_paragraph(list, text);
    while (position < end && (*ok = array_reserve(&list->tokens, list->tokens.n + 1)))
        position = scan_next(&s, position);
    return position;
}
