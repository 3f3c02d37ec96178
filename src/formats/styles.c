#include "formats/styles.h"

#include <string.h>

#include "base/numbers.h"
#include "text/ascii.h"
#include "text/words.h"

#define BODY_OUTLINE_LEVEL 9
#define MAX_ANCESTORS 16
#define MAX_NAME_BYTES 64

text_style *style_named(style_sheet *sheet, const char *id)
{
    uint32_t number;
    if (sheet->failed || !string_set_add(&sheet->ids, slice_of(id), &number) ||
        (number == sheet->styles.n && !array_push(&sheet->styles, (text_style){}))) {
        sheet->failed = true;
        return &sheet->spare;
    }
    return &sheet->styles.at[number];
}

void style_set_parent(style_sheet *sheet, const char *id, const char *parent)
{
    const text_style *found = style_named(sheet, parent);
    uint32_t number = sheet->failed ? 0 : (uint32_t)(found - sheet->styles.at) + 1;
    style_named(sheet, id)->parent = number;
}

void style_apply(text_style *style, const style_sheet *sheet, const char *id)
{
    unsigned taken = 0;
    uint32_t number;
    bool is_known = !sheet->failed && string_set_find(&sheet->ids, slice_of(id), &number);
    const text_style *from = is_known ? &sheet->styles.at[number] : nullptr;
    for (size_t i = 0; from && i < MAX_ANCESTORS; i++) {
        unsigned takes = from->sets & ~taken;
        if (takes & SETS_KIND)
            style_set_kind(style, from->kind, from->level);
        style->left = takes & SETS_LEFT ? from->left : style->left;
        style->first_line = takes & SETS_FIRST_LINE ? from->first_line : style->first_line;
        style->monospace = takes & SETS_FONT ? from->monospace : style->monospace;
        style->hidden = takes & SETS_HIDDEN ? from->hidden : style->hidden;
        taken |= takes;
        from = from->parent ? &sheet->styles.at[from->parent - 1] : nullptr;
    }
}

void style_sheet_free(style_sheet *sheet)
{
    string_set_free(&sheet->ids);
    free(sheet->styles.at);
    *sheet = (style_sheet){};
}

void style_set_kind(text_style *style, block_kind kind, unsigned level)
{
    style->sets |= SETS_KIND;
    style->kind = kind;
    style->level = level;
}

void style_set_outline_level(text_style *style, long level)
{
    if (level >= 0 && level < BODY_OUTLINE_LEVEL)
        style_set_kind(style, BLOCK_HEADING, (unsigned)level + 1);
}

/* The letters of a name, in lower case. */
static slice letters_of(char out[MAX_NAME_BYTES], slice name)
{
    size_t n = 0;
    for (size_t i = 0; i < name.n && n + 1 < MAX_NAME_BYTES; i++)
        if (is_letter(name.at[i]))
            out[n++] = to_lower(name.at[i]);
    out[n] = '\0';
    return (slice){out, n};
}

void style_set_kind_by_name(text_style *style, slice name)
{
    char letters[MAX_NAME_BYTES];
    slice bare = letters_of(letters, name);
    name = slice_trim(name);
    bool numbered = name.n > 0 && is_digit(name.at[name.n - 1]);
    if (is_listed(bare, "heading|title"))
        style_set_kind(style, BLOCK_HEADING, numbered ? (unsigned)(name.at[name.n - 1] - '0') : 0);
    else if (is_listed(bare, "toc|tocheading|contents|contentsheading|tableoffigures|index"))
        style_set_kind(style, BLOCK_CONTENTS, 0);
    else if (strstr(letters, "quot") || is_listed(bare, "blocktext|extract|epigraph|zitat|cita"))
        style_set_kind(style, BLOCK_QUOTATION, 0);
    else if (strstr(letters, "preformatted") ||
             is_listed(bare, "code|codeblock|sourcecode|codelisting|listing|verbatim|macro"))
        style_set_kind(style, BLOCK_PREFORMATTED, 0);
    else if (is_listed(bare, "listbullet|listnumber|listcontinue|list"))
        style_set_kind(style, BLOCK_ITEM, 0);
}

void style_set_font(text_style *style, slice font_name)
{
    char letters[MAX_NAME_BYTES];
    letters_of(letters, font_name);
    style->sets |= SETS_FONT;
    style->monospace = (strstr(letters, "mono") && !strstr(letters, "monotype")) ||
                       strstr(letters, "courier") || strstr(letters, "consol") ||
                       (strstr(letters, "code") && !strstr(letters, "unicode")) ||
                       strstr(letters, "menlo") || strstr(letters, "monaco");
}

void end_styled_block(prose *p, const text_style *style)
{
    block_style *block = prose_style(p);
    block->kind = style->kind;
    block->level = style->level;
    block->indent = style->left + MIN(style->first_line, 0);
    prose_end_block(p);
}

double parse_length(slice length)
{
    static const struct {
        const char *name;
        double points;
    } units[] = {{"", 1 / 20.0},    {"pt", 1},  {"in", 72},   {"cm", 72 / 2.54},
                 {"mm", 72 / 25.4}, {"pc", 12}, {"px", 0.75}, {"em", 12}};
    length = slice_trim(length);
    size_t n = 0;
    while (n < length.n && !is_letter(length.at[n]))
        n++;
    double number;
    if (!parse_number(&number, slice_cut(&length, n)))
        return 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (slice_is_any_case(length, units[i].name))
            return MIN(MAX(number, -1e6), 1e6) * units[i].points;
    return 0;
}
