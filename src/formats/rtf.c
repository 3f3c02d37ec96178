/* Rich Text Format 1.9. unrtf would not do: it keeps tracked deletions and hidden text, runs
 * footnotes into their sentences, and drops the styles and indents that mark a quotation. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/readers.h"
#include "formats/styles.h"
#include "formats/surrogates.h"
#include "text/ascii.h"
#include "text/unicode.h"
#include "text/words.h"

#define MAX_GROUP_DEPTH 256
#define MAX_FONTS 4096
#define MAX_PARAMETER 1000000000
#define TWIPS_PER_POINT 20.0
#define DEFAULT_CODE_PAGE 1252
#define REPLACEMENT_CHARACTER 0xFFFD

static const char passed_over[] =
    "colortbl|info|pict|objdata|header|headerl|headerr|headerf|footer|footerl|footerr|footerf|"
    "annotation|atnid|atnauthor|fldinst|listtext|pntext|sp|shprslt|nonshppict|nonesttables|xe|tc|"
    "tcn|filetbl|ftncn|aftncn|listtable|listoverridetable|revtbl|ftnsep|ftnsepc|aftnsep|aftnsepc|"
    "mmath";

typedef enum {
    TO_BODY,
    TO_NOWHERE,
    TO_UNICODE_COPY, /* Nowhere, until the same text comes again in Unicode. */
    TO_FONTS,
    TO_STYLES
} destination;

typedef struct {
    long code_page;
    bool monospace;
} font;

typedef struct {
    destination to;
    text_style paragraph;
    long font;
    long n_fallback_bytes;
    bool hidden, deleted, in_table;
    bool is_aside; /* The group itself is a footnote or a text box. */
} group;

typedef struct {
    prose *out;
    slice rest;
    group groups[MAX_GROUP_DEPTH];
    size_t depth;
    bool optional; /* The next control word follows \*, and may be unknown. */
    long n_to_skip, code_page, default_font;
    int32_t high_surrogate;
    uint32_t row, cell;

    buffer bytes, text; /* The run under way in its code page, and as UTF-8. */
    string_set font_numbers;
    ARRAY(font) fonts;
    bool defines_font; /* The last of them. A number keeps its first definition. */
    style_sheet sheet;
    char style_id[16];
    bool failed;
} rtf;

static long code_page_of(long charset)
{
    static const short pages[][2] = {{77, 10000}, {128, 932},  {129, 949},  {134, 936},
                                     {136, 950},  {161, 1253}, {162, 1254}, {163, 1258},
                                     {177, 1255}, {178, 1256}, {186, 1257}, {204, 1251},
                                     {222, 874},  {238, 1250}, {254, 437},  {255, 850}};
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (pages[i][0] == charset)
            return pages[i][1];
    return 0;
}

static font font_in_use(const rtf *r)
{
    const long *number = &r->groups[r->depth].font;
    uint32_t i;
    bool is_known = string_set_find(&r->font_numbers, (slice){(char *)number, sizeof *number}, &i);
    return is_known && i < r->fonts.n ? r->fonts.at[i] : (font){};
}

static void define_font(rtf *r, long number)
{
    uint32_t i = 0;
    r->defines_font = false;
    if (r->fonts.n == MAX_FONTS)
        return;
    r->failed |= !string_set_add(&r->font_numbers, (slice){(char *)&number, sizeof number}, &i);
    if (i == r->fonts.n) {
        r->defines_font = array_push(&r->fonts, (font){});
        r->failed |= !r->defines_font;
    }
}

static bool shows_text(const group *g)
{
    return g->to == TO_BODY && !g->hidden && !g->deleted;
}

static void add_text(rtf *r, slice text)
{
    if (shows_text(&r->groups[r->depth]))
        prose_add(r->out, text, font_in_use(r).monospace);
}

/* A font's or a style's name ends at a semicolon. */
static void take_name(rtf *r, slice name)
{
    text_style style = {};
    name = slice_take(&name, ';');
    if (r->groups[r->depth].to == TO_STYLES && *r->style_id) {
        style_set_kind_by_name(style_named(&r->sheet, r->style_id), name);
    } else if (r->groups[r->depth].to == TO_FONTS && r->defines_font) {
        style_set_font(&style, name);
        r->fonts.at[r->fonts.n - 1].monospace |= style.monospace;
    }
}

static void end_run(rtf *r)
{
    slice run = buffer_slice(&r->bytes);
    r->bytes.n = r->text.n = 0;
    if (run.n == 0)
        return;
    take_name(r, run);
    size_t n_ascii = 0;
    while (n_ascii < run.n && is_ascii(run.at[n_ascii]))
        n_ascii++;
    if (n_ascii < run.n && shows_text(&r->groups[r->depth])) {
        char encoding[32];
        long page = font_in_use(r).code_page;
        snprintf(encoding, sizeof encoding, "windows-%ld", page ? page : r->code_page);
        if (transcode_all(&r->text, run, encoding, nullptr) != HLD_OK) {
            r->text.n = 0;
            for (size_t i = 0; i < run.n; i++)
                utf8_append(&r->text, is_ascii(run.at[i]) ? run.at[i] : REPLACEMENT_CHARACTER);
        }
        run = buffer_slice(&r->text);
    }
    add_text(r, run);
}

static void add_byte(rtf *r, char byte)
{
    if (r->n_to_skip > 0)
        r->n_to_skip--;
    else if (byte && r->groups[r->depth].to != TO_NOWHERE)
        buffer_putc(&r->bytes, byte);
}

static void add_utf16(rtf *r, long parameter)
{
    int32_t unit = (int32_t)(parameter & 0xFFFF), high = r->high_surrogate;
    r->n_to_skip = r->groups[r->depth].n_fallback_bytes;
    r->high_surrogate = is_high_surrogate(unit) ? unit : 0;
    if (is_low_surrogate(unit))
        unit = high ? join_surrogates(high, unit) : REPLACEMENT_CHARACTER;
    if (r->high_surrogate || unit == 0)
        return;
    r->text.n = 0;
    utf8_append(&r->text, unit);
    add_text(r, buffer_slice(&r->text));
}

static void end_paragraph(rtf *r, bool ends_cell)
{
    const group *g = &r->groups[r->depth];
    if (g->to != TO_BODY || (g->deleted && !ends_cell))
        return;
    prose_style(r->out)->row = g->in_table || ends_cell ? r->row : 0;
    prose_style(r->out)->cell = r->cell;
    end_styled_block(r->out, &g->paragraph);
    r->cell += ends_cell;
}

static const char *character_named(slice word)
{
    static const char *const characters[][2] = {
        {"tab", "\t"},           {"line", "\n"},       {"page", "\n"},
        {"column", "\n"},        {"emdash", "\u2014"}, {"endash", "\u2013"},
        {"lquote", "\u2018"},    {"rquote", "\u2019"}, {"ldblquote", "\u201C"},
        {"rdblquote", "\u201D"}, {"bullet", "\u2022"}, {"emspace", " "},
        {"enspace", " "},        {"qmspace", " "}};
    for (size_t i = 0; i < COUNT_OF(characters); i++)
        if (word.at[0] == characters[i][0][0] && slice_is(word, characters[i][0]))
            return characters[i][1];
    return nullptr;
}

static bool take_character(rtf *r, slice word, long parameter)
{
    const char *character = character_named(word);
    if (character)
        add_text(r, slice_of(character));
    else if (slice_is(word, "u"))
        add_utf16(r, parameter);
    else if (slice_is(word, "par") || slice_is(word, "sect"))
        end_paragraph(r, false);
    else if (slice_is(word, "cell") || slice_is(word, "nestcell"))
        end_paragraph(r, true);
    else if (slice_is(word, "row") || slice_is(word, "nestrow"))
        r->row++;
    else
        return false;
    return true;
}

static void take_definition(rtf *r, slice word, long parameter)
{
    if (r->groups[r->depth].to == TO_STYLES) {
        char id[sizeof r->style_id];
        snprintf(id, sizeof id, "%ld", parameter);
        if (slice_is(word, "s"))
            memcpy(r->style_id, id, sizeof id);
        else if (slice_is(word, "sbasedon") && *r->style_id)
            style_set_parent(&r->sheet, r->style_id, id);
    } else if (slice_is(word, "f")) {
        define_font(r, parameter);
    } else if (slice_is(word, "fcharset") && r->defines_font) {
        r->fonts.at[r->fonts.n - 1].code_page = code_page_of(parameter);
    } else if (slice_is(word, "cpg") && r->defines_font) {
        r->fonts.at[r->fonts.n - 1].code_page = parameter;
    }
}

static void take_formatting(rtf *r, group *g, slice word, long parameter)
{
    if (slice_is(word, "f")) {
        g->font = parameter;
    } else if (slice_is(word, "plain")) {
        g->font = r->default_font;
        g->hidden = g->deleted = false;
    } else if (slice_is(word, "pard")) {
        g->paragraph = (text_style){};
        g->in_table = false;
    } else if (slice_is(word, "s")) {
        char id[sizeof r->style_id];
        snprintf(id, sizeof id, "%ld", parameter);
        style_apply(&g->paragraph, &r->sheet, id);
    } else if (slice_is(word, "li")) {
        g->paragraph.left = (double)parameter / TWIPS_PER_POINT;
    } else if (slice_is(word, "fi")) {
        g->paragraph.first_line = (double)parameter / TWIPS_PER_POINT;
    } else if (slice_is(word, "ls") && g->paragraph.kind == BLOCK_PARAGRAPH) {
        g->paragraph.kind = BLOCK_ITEM;
    } else if (slice_is(word, "outlinelevel") && g->paragraph.kind == BLOCK_PARAGRAPH) {
        style_set_outline_level(&g->paragraph, parameter);
    } else if (slice_is(word, "intbl")) {
        g->in_table = true;
    } else if (slice_is(word, "v")) {
        g->hidden = parameter != 0;
    } else if (slice_is(word, "deleted") || slice_is(word, "mvf")) {
        g->deleted = parameter != 0;
    } else if (slice_is(word, "uc")) {
        g->n_fallback_bytes = parameter;
    } else if (slice_is(word, "deff")) {
        g->font = r->default_font = parameter;
    } else if (slice_is(word, "ansicpg") && parameter > 0) {
        r->code_page = parameter;
    } else if (slice_is(word, "mac")) {
        r->code_page = 10000;
    } else if (slice_is(word, "pc") || slice_is(word, "pca")) {
        r->code_page = word.n == 2 ? 437 : 850;
    }
}

static void take_word_in_body(rtf *r, group *g, slice word, long parameter, bool opens_group)
{
    if (opens_group && (slice_is(word, "footnote") || slice_is(word, "shptxt"))) {
        g->is_aside = true;
        g->in_table = false;
        prose_enter(r->out, word.at[0] == 'f');
    } else if (opens_group && (slice_is(word, "fonttbl") || slice_is(word, "stylesheet"))) {
        g->to = word.at[0] == 'f' ? TO_FONTS : TO_STYLES;
    } else if (opens_group && is_listed(word, passed_over)) {
        g->to = TO_NOWHERE;
    } else if (opens_group && slice_is(word, "upr")) {
        g->to = TO_UNICODE_COPY;
    } else if (r->optional) {
        g->to = is_listed(word, "shpinst|nesttableprops|cs") ? TO_BODY : TO_NOWHERE;
    } else if (!take_character(r, word, parameter)) {
        take_formatting(r, g, word, parameter);
    }
}

/* The number after a control word; 1, which switches a property on, where there is none. */
static long take_parameter(slice *rest)
{
    size_t n = rest->n > 1 && rest->at[0] == '-' && is_digit(rest->at[1]);
    long sign = n ? -1 : 1, number = 0;
    for (; n < rest->n && is_digit(rest->at[n]); n++)
        number = MIN(10 * number + (rest->at[n] - '0'), MAX_PARAMETER);
    slice_cut(rest, n + (n < rest->n && rest->at[n] == ' '));
    return n > 0 ? sign * number : 1;
}

static void take_control_word(rtf *r, bool opens_group)
{
    size_t n = 0;
    while (n < r->rest.n && is_letter(r->rest.at[n]))
        n++;
    slice word = slice_cut(&r->rest, n);
    long parameter = take_parameter(&r->rest);
    group *g = &r->groups[r->depth];
    end_run(r);
    /* A character's word may be what stands in for the \u before it. */
    if (r->n_to_skip > 0 && character_named(word)) {
        r->n_to_skip--;
        return;
    }
    r->n_to_skip = 0;
    if (slice_is(word, "bin"))
        slice_cut(&r->rest, MIN((size_t)MAX(parameter, 0), r->rest.n));
    else if (g->to == TO_BODY)
        take_word_in_body(r, g, word, parameter, opens_group && !g->is_aside);
    else if (r->optional)
        g->to = g->to == TO_UNICODE_COPY && slice_is(word, "ud") ? TO_BODY : TO_NOWHERE;
    else if (g->to == TO_FONTS || g->to == TO_STYLES)
        take_definition(r, word, parameter);
    r->optional = false;
}

static void take_control_symbol(rtf *r)
{
    char symbol = *slice_cut(&r->rest, 1).at;
    if (symbol == '\'' && r->rest.n >= 2) {
        char digits[] = {r->rest.at[0], r->rest.at[1], '\0'};
        slice_cut(&r->rest, 2);
        add_byte(r, (char)strtol(digits, nullptr, 16));
    } else if (symbol == '\n' || symbol == '\r') {
        end_run(r);
        end_paragraph(r, false);
    } else if (symbol == '~' || symbol == '_') {
        add_byte(r, symbol == '~' ? ' ' : '-');
    } else if (symbol == '\\' || symbol == '{' || symbol == '}') {
        add_byte(r, symbol);
    } else if (symbol == '-') {
        add_byte(r, '\0'); /* An optional hyphen shows nothing, but may stand in for a \u. */
    }
    r->optional = symbol == '*';
}

static void close_group(rtf *r)
{
    end_run(r);
    if (r->depth == 1)
        end_paragraph(r, false);
    if (r->groups[r->depth].is_aside)
        prose_leave(r->out);
    if (r->groups[r->depth--].to == TO_STYLES)
        *r->style_id = '\0';
    r->n_to_skip = 0;
}

static void take_plain_bytes(rtf *r)
{
    static const bool is_special[256] = {[0] = true,    ['\n'] = true, ['\r'] = true,
                                         ['\\'] = true, ['{'] = true,  ['}'] = true};
    size_t n = 0;
    while (r->n_to_skip <= 0 && n < r->rest.n && !is_special[(unsigned char)r->rest.at[n]])
        n++;
    slice plain = slice_cut(&r->rest, n);
    if (r->groups[r->depth].to != TO_NOWHERE)
        buffer_add(&r->bytes, plain.at, plain.n);
}

static hld_status read_groups(rtf *r, hld_error *err)
{
    for (bool opens_group = false; r->rest.n > 0;) {
        char c = *slice_cut(&r->rest, 1).at;
        if (c == '{') {
            if (r->depth + 1 == MAX_GROUP_DEPTH)
                return fail(
                    err, HLD_ERR_INPUT,
                    "the RTF file is damaged: it nests too deeply, past the limit of %d levels",
                    MAX_GROUP_DEPTH);
            end_run(r);
            r->groups[r->depth + 1] = r->groups[r->depth];
            r->groups[++r->depth].is_aside = false;
        } else if (c == '}' && r->depth > 0) {
            close_group(r);
            if (r->depth == 0)
                return HLD_OK;
        } else if (c == '\\' && r->rest.n > 0) {
            if (is_letter(r->rest.at[0]))
                take_control_word(r, opens_group);
            else
                take_control_symbol(r);
        } else if (c == '\r' || c == '\n') {
            continue;
        } else {
            add_byte(r, c);
            take_plain_bytes(r);
        }
        opens_group = c == '{' || (opens_group && r->optional);
    }
    return fail(err, HLD_ERR_INPUT, "the RTF file is cut short; ask for a new copy");
}

hld_status read_rtf(prose *out, slice bytes, hld_error *err)
{
    rtf r = {.out = out,
             .rest = bytes,
             .groups[0].n_fallback_bytes = 1,
             .code_page = DEFAULT_CODE_PAGE,
             .row = 1};
    hld_status status = read_groups(&r, err);
    if (r.failed || r.bytes.failed || r.text.failed || r.sheet.failed)
        status = fail_memory(err);
    buffer_free(&r.bytes);
    buffer_free(&r.text);
    string_set_free(&r.font_numbers);
    free(r.fonts.at);
    style_sheet_free(&r.sheet);
    return status;
}
