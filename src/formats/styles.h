/* What the styles of a word processor say about the text that has them. */
#ifndef HLD_FORMATS_STYLES_H
#define HLD_FORMATS_STYLES_H

#include "base/string_set.h"
#include "formats/prose.h"

enum {
    SETS_KIND = 1,
    SETS_LEFT = 2,
    SETS_FIRST_LINE = 4,
    SETS_FONT = 8,
    SETS_HIDDEN = 16
};

/* A zeroed one sets nothing. */
typedef struct {
    unsigned sets;
    block_kind kind;
    unsigned level;
    double left, first_line; /* Points; the first line's are added to the left's. */
    bool monospace, hidden;
    uint32_t parent; /* A style's number plus one, or 0. */
} text_style;

/* A zeroed one is empty. */
typedef struct {
    string_set ids;
    ARRAY(text_style) styles;
    text_style spare; /* Stands in when memory runs out, */
    bool failed;      /* and then this is set. */
} style_sheet;

/* The style with this id, which is made if it is new. It lasts until the sheet's next call. */
text_style *style_named(style_sheet *sheet, const char *id);
void style_set_parent(style_sheet *sheet, const char *id, const char *parent);

/* Lays the named style and its ancestors over `style`. */
void style_apply(text_style *style, const style_sheet *sheet, const char *id);

void style_sheet_free(style_sheet *sheet);

void style_set_kind(text_style *style, block_kind kind, unsigned level);

/* As Word counts: 0 is the first level of headings, and 9 is the body. */
void style_set_outline_level(text_style *style, long level);

/* From a name such as "heading 2", "Intense Quote" or "Preformatted_20_Text". */
void style_set_kind_by_name(text_style *style, slice name);

void style_set_font(text_style *style, slice font_name);

/* Ends the open block as a paragraph in this style. */
void end_styled_block(prose *p, const text_style *style);

/* "0.5in" or "1.27cm" in points; a bare number counts in twips. 0 for anything else. */
double parse_length(slice length);

#endif
