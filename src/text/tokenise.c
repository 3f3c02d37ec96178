#include "text/tokenise.h"

#include <string.h>

#include "base/error.h"
#include "text/ascii.h"
#include "text/characters.h"
#include "text/ignored.h"
#include "text/markup.h"
#include "text/scanner.h"

static size_t skip_alphanumerics(const scanner *s, size_t position)
{
    for (;;) {
        uint64_t others = ~s->list->alphanumerics.at[position / 64] >> position % 64;
        if (others)
            return position + (size_t)__builtin_ctzll(others);
        position += 64 - position % 64;
    }
}

static size_t skip_repeats(const char *text, size_t position)
{
    char repeated = text[position];
    while (text[position] == repeated)
        position++;
    return position;
}

/* The length of 's, 'd, 'm, 're, 've or 'll at `at`, or 0. */
static size_t clitic_length(const char *at)
{
    if (!is_letter(at[1]))
        return 0;
    char a = to_lower(at[1]), b = to_lower(at[2]);
    if (!is_alphanumeric(at[2]))
        return a == 's' || a == 'd' || a == 'm' ? 2 : 0;
    bool known = ((a == 'r' || a == 'v') && b == 'e') || (a == 'l' && b == 'l');
    return known && !is_alphanumeric(at[3]) ? 3 : 0;
}

static bool is_abbreviation(slice word)
{
    static const char known[][5] = {"Mr", "Mrs", "Ms",  "Dr",  "Prof", "St",  "Jr", "Sr",
                                    "vs", "al",  "Fig", "Inc", "Ltd",  "Vol", "pp", "cf"};
    if (word.n == 1)
        return is_upper(word.at[0]) && word.at[0] != 'I';
    char padded[sizeof *known] = {};
    if (word.n >= sizeof padded)
        return false;
    memcpy(padded, word.at, word.n);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (memcmp(padded, known[i], sizeof padded) == 0)
            return true;
    return false;
}

/* Takes in the full stops of "U.S.", "e.g." and "Mr.", for a word that is followed by one. */
static size_t skip_abbreviation(const char *text, size_t start, size_t end)
{
    size_t dotted = start;
    while (is_letter(text[dotted]) && text[dotted + 1] == '.')
        dotted += 2;
    if (dotted - start >= 4)
        return dotted;
    bool ellipsis = text[end + 1] == '.';
    return !ellipsis && is_abbreviation((slice){text + start, end - start}) ? end + 1 : end;
}

/* Moves past a non-ASCII letter or digit, if there is one at `position`. */
static size_t skip_foreign_letter(slice text, size_t position)
{
    size_t next = position;
    character_class kind = classify_character(utf8_next(text, &next));
    return kind == CHARACTER_LETTER || kind == CHARACTER_DIGIT ? next : position;
}

/* Whether the mark at `at` lies inside a word, as in 3.14, 10:30, O'Neill and snake_case. */
static bool joins_word(const char *at)
{
    if (*at == '.' || *at == ',' || *at == ':')
        return is_digit(at[-1]) && is_digit(at[1]);
    if (*at == '\'')
        return is_letter(at[1]) && clitic_length(at) == 0;
    return *at == '_' && is_alphanumeric(at[1]);
}

static bool ends_in_negation(slice word)
{
    const char *end = word.at + word.n;
    return word.n > 3 && end[-2] == '\'' && to_lower(end[-3]) == 'n' && to_lower(end[-1]) == 't';
}

/* A word that starts at `start`, and whose first letters end at `end`. */
static size_t scan_word(scanner *s, size_t start, size_t end)
{
    const char *text = s->text.at;
    if (memcmp(text + end, "://", 3) == 0 || memcmp(text + start, "www.", 4) == 0)
        return emit(s, start, skip_address(text, end, false), TOKEN_WORD);
    for (;;) {
        size_t next =
            is_ascii(text[end]) ? end + joins_word(text + end) : skip_foreign_letter(s->text, end);
        if (next == end)
            break;
        end = skip_alphanumerics(s, next);
    }
    if (ends_in_negation((slice){text + start, end - start}))
        return emit(s, emit(s, start, end - 3, TOKEN_WORD), end, 0);
    return emit(s, start, text[end] == '.' ? skip_abbreviation(text, start, end) : end, TOKEN_WORD);
}

static size_t scan_non_ascii(scanner *s, size_t start)
{
    size_t end = start;
    int32_t code_point = utf8_next(s->text, &end);
    switch (classify_character(code_point)) {
    case CHARACTER_LETTER:
    case CHARACTER_DIGIT:
        return scan_word(s, start, skip_alphanumerics(s, end));
    case CHARACTER_IDEOGRAPH:
        return emit(s, start, end, TOKEN_WORD);
    default:
        return is_bullet(code_point) ? end : emit(s, start, end, 0);
    }
}

static bool stands_alone(const scanner *s, size_t start, size_t end)
{
    return is_blank(s->text.at[end]) && (start == 0 || is_blank(s->text.at[start - 1]));
}

/* A long dash is one token, whether it was typed as two hyphens or three. */
static size_t scan_dashes(scanner *s, size_t start)
{
    size_t end = skip_repeats(s->text.at, start);
    size_t longest_dash = s->layout & TOKEN_STARTS_LINE ? 2 : 3;
    if (end - start <= longest_dash || !stands_alone(s, start, end))
        emit(s, start, MIN(end, start + 2), 0);
    return end;
}

static size_t scan_mark(scanner *s, size_t start)
{
    const char *text = s->text.at;
    size_t end = start + 1;
    switch (text[start]) {
    case '*':
    case '_':
    case '`':
    case '|':
        return end;
    case '\\': /* Markdown's escape, or its line break. */
        return is_alphanumeric(text[end]) ? emit(s, start, end, 0) : end;
    case '~':
        return text[end] == '~' ? end + 1 : emit(s, start, end, 0);
    case '#':
        end = skip_repeats(text, start);
        if (end == start + 1 && s->layout & TOKEN_STARTS_LINE && opens_comment(s->text, start))
            s->layout |= TOKEN_AFTER_HASH;
        return is_blank(text[end]) ? end : emit(s, start, end, 0);
    case '[':
        if (skip_note_mark(s->text, start) > start)
            return skip_note_mark(s->text, start);
        break;
    case '-':
        return scan_dashes(s, start);
    case '+':
    case '=':
        end = skip_repeats(text, start);
        if (stands_alone(s, start, end) && end - start > 2)
            return end; /* A rule or an underline. */
        break;
    case '.':
        end = skip_repeats(text, start);
        break;
    case '\'':
        end = start + MAX(clitic_length(text + start), 1);
        break;
    case ']': {
        size_t after_link = skip_link(s->list, s->text.at, start);
        if (after_link > start)
            return after_link;
        break;
    }
    default:
        break;
    }
    emit(s, start, end, 0);
    s->item_may_start =
        text[start] == '.' || text[start] == ':' || text[start] == '!' || text[start] == '?';
    return end;
}

static size_t scan_next(scanner *s, size_t start)
{
    const char *text = s->text.at;
    size_t end = s->item_may_start && !is_blank(text[start])
                     ? skip_list_mark(s->text, start, s->layout & TOKEN_STARTS_LINE)
                     : start;
    if (end > start)
        return end;
    end = skip_alphanumerics(s, start);
    if (end > start) /* Most words are followed by a space, and need no other rule. */
        return text[end] == ' ' ? emit(s, start, end, TOKEN_WORD) + 1 : scan_word(s, start, end);
    if (is_blank(text[start]))
        return scan_blank(s, start);
    return is_ascii(text[start]) ? scan_mark(s, start) : scan_non_ascii(s, start);
}

hld_status tokenise(token_list *list, const clean_text *clean, const kernel_set *kernels,
                    hld_error *err)
{
    scanner s = scanner_at_paragraph(list, (slice){clean->bytes.at, clean->bytes.n});
    list->tokens.n = list->n_words = list->omissions.n = 0;
    memset(list->n_omitted_words, 0, sizeof list->n_omitted_words);
    if (!array_resize(&list->alphanumerics, s.text.n / 64 + 1) ||
        (!list->keeps_blocks && !find_blocks(&list->omissions, s.text, clean->by_characters)))
        return fail_memory(err);
    kernels->mark_alphanumerics(list->alphanumerics.at, s.text.at, s.text.n + 1);
    for (size_t i = 0, position = 0; i <= list->omissions.n; i++) {
        hld_omission block =
            i < list->omissions.n ? list->omissions.at[i] : (hld_omission){s.text.n, s.text.n, 0};
        bool ok = true;
        if (clean->by_characters)
            position = scan_characters(list, s.text, position, block.start, &ok);
        if (!ok)
            return fail_memory(err);
        for (; position < block.start; position = scan_next(&s, position))
            if (!array_reserve(&list->tokens, list->tokens.n + 2)) /* No step emits more. */
                return fail_memory(err);
        const slice left_out = {s.text.at + block.start, block.end - block.start};
        list->n_omitted_words[block.kind] +=
            count_rough_words(left_out) + (clean->by_characters ? count_characters(left_out) : 0);
        position = block.end;
    }
    if (list->ignored && !leave_out_ignored(list, list->ignored, s.text.at))
        return fail_memory(err);
    return HLD_OK;
}

void token_list_free(token_list *list)
{
    free(list->tokens.at);
    free(list->omissions.at);
    free(list->alphanumerics.at);
}
