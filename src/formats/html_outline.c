/* Tags, comments and raw text end where the HTML standard's tokeniser ends them (13.2.5). */
#include "formats/html_outline.h"

#include <gumbo.h>
#include <string.h>
#include <strings.h>

#include "text/ascii.h"
#include "text/words.h"

#define LAST_CODE_POINT 0x10FFFF
#define SPACES " \t\n\f"

/* A key is a character for private use, then the piece's number in digits that are not markup. */
#define KEY "\U0010FFFD"
#define KEY_DIGITS 4
#define DIGIT_BITS 6
#define ZERO '?'

typedef struct {
    html_outline *out;
    size_t n_preformatted;            /* Open elements whose white space counts. */
    bool is_unclosed[GUMBO_TAG_LAST]; /* A search for its end has failed. */
} cutter;

/* Each function that takes `at` returns what follows the thing that it reads. */

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\f';
}

static const char *skip_spaces(const char *at)
{
    while (is_space(*at))
        at++;
    return at;
}

static const char *skip_past(const char *at, char mark)
{
    const char *found = strchr(at, mark);
    return found ? found + 1 : at + strlen(at);
}

static void add_piece(cutter *c, slice piece)
{
    buffer *markup = &c->out->markup;
    if (skip_spaces(piece.at) >= piece.at + piece.n) {
        buffer_add(markup, piece.at, c->n_preformatted ? piece.n : MIN(piece.n, 1));
        return;
    }
    if (*piece.at == '\n') /* Gumbo drops one that opens a <pre>. */
        buffer_add(markup, slice_cut(&piece, 1).at, 1);
    char key[sizeof KEY - 1 + KEY_DIGITS] = KEY;
    for (size_t i = 0, number = c->out->pieces.n; i < KEY_DIGITS; i++, number >>= DIGIT_BITS)
        key[sizeof KEY - 1 + i] = (char)(ZERO + number % (1 << DIGIT_BITS));
    buffer_add(markup, key, sizeof key);
    markup->failed |= !array_push(&c->out->pieces, piece);
}

/* It stays for Gumbo to spell out, unless its number is past Unicode and would overflow there. */
static const char *add_reference(buffer *markup, const char *reference)
{
    const char *at = reference + 1;
    bool is_past_unicode = false;
    if (*at == '#') {
        bool is_hexadecimal = *++at == 'x' || *at == 'X';
        at += is_hexadecimal;
        size_t n = strspn(at, is_hexadecimal ? "0123456789abcdefABCDEF" : "0123456789");
        is_past_unicode = n > 5 && strtoul(at, nullptr, is_hexadecimal ? 16 : 10) > LAST_CODE_POINT;
        at += n;
    } else {
        while (is_alphanumeric(*at))
            at++;
    }
    at += *at == ';';
    if (is_past_unicode)
        buffer_puts(markup, "\uFFFD");
    else
        buffer_add(markup, reference, (size_t)(at - reference));
    return at;
}

static void add_text(cutter *c, const char *at, const char *end)
{
    while (at < end) {
        const char *reference = memchr(at, '&', (size_t)(end - at));
        add_piece(c, (slice){at, (size_t)((reference ? reference : end) - at)});
        at = reference ? add_reference(&c->out->markup, reference) : end;
    }
}

/* From after its "<!--". */
static const char *skip_comment(const char *at)
{
    for (const char *end = at; (end = strchr(end, '>')); end++)
        if (memcmp(end - 2, "--", 2) == 0 || (end - at >= 3 && memcmp(end - 3, "--!", 3) == 0))
            return end + 1;
    return at + strlen(at);
}

static bool ends_name(char c)
{
    return is_space(c) || c == '/' || c == '>' || !c;
}

/* Up to the tag's ">", or the page's end. `marks` may be null. */
static const char *read_attributes(html_marks *marks, const char *at)
{
    for (;;) {
        while (is_space(*at) || *at == '/')
            at++;
        if (*at == '>' || !*at)
            return at;
        slice name = {at, 1}, value = {at, 0};
        while (!ends_name(at[name.n]) && at[name.n] != '=')
            name.n++;
        if (*(at = skip_spaces(at + name.n)) == '=') {
            at = skip_spaces(at + 1);
            bool is_quoted = *at == '"' || *at == '\'';
            value.at = at + is_quoted;
            at = is_quoted ? skip_past(at + 1, *at) : at + strcspn(at, SPACES ">");
            value.n = *at ? (size_t)(at - value.at) - is_quoted : 0;
        }
        if (marks)
            add_attribute_marks(marks, name, value);
    }
}

static bool names(const char *at, slice name)
{
    return to_lower(*at) == to_lower(*name.at) && strncasecmp(at, name.at, name.n) == 0 &&
           ends_name(at[name.n]);
}

/* Within "<!--", a script may write out another, whose end is not its own. */
static const char *find_script_end(const char *at, slice name)
{
    bool in_comment = false, in_inner = false;
    for (; *(at += strcspn(at, in_comment ? "<>" : "<")); at++) {
        if (*at == '>') {
            in_comment = memcmp(at - 2, "--", 2) != 0;
            in_inner &= in_comment;
        } else if (at[1] == '/' && names(at + 2, name)) {
            if (!in_inner)
                break;
            in_inner = false;
        } else {
            in_inner |= in_comment && names(at + 1, name);
            in_comment |= strncmp(at, "<!--", 4) == 0;
        }
    }
    return at;
}

/* The element's end tag; the page's end if it has none. */
static const char *find_end_tag(const char *at, slice name)
{
    while (*(at = skip_past(at, '<')))
        if (*at == '/' && names(at + 1, name))
            return at - 1;
    return at;
}

/* From a tag's name: whether it is HTML that a picture, formula or menu does not hold. */
static bool is_of_the_page(const char *at)
{
    static const char inner[] =
        "svg|a|desc|image|title|style|script|foreignobject|math|mi|mn|mo|ms|"
        "mtext|mglyph|malignmark|annotation-xml|option|optgroup";
    GumboTag tag = gumbo_tagn_enum(at, (unsigned)strcspn(at, SPACES "/<>"));
    return tag != GUMBO_TAG_UNKNOWN && !is_listed(slice_of(gumbo_normalized_tagname(tag)), inner);
}

/* The same for an element that may hold its like. One that may be unclosed ends at the latest
 * where the page goes on. */
static const char *find_nesting_end(const char *at, slice name, bool may_be_unclosed)
{
    for (size_t depth = 0; *(at = skip_past(at, '<'));) {
        bool is_end = *at == '/';
        if (strncmp(at, "!--", 3) == 0) {
            at = skip_comment(at + 3);
        } else if (!names(at + is_end, name)) {
            if (may_be_unclosed && is_of_the_page(at + is_end))
                return at - 1;
        } else if (!is_end) {
            at = read_attributes(nullptr, at + name.n);
            depth += at[-1] != '/';
        } else if (depth-- == 0) {
            return at - 1;
        }
    }
    return at;
}

static void add_tag(cutter *c, slice name, bool is_end, const html_marks *marks)
{
    buffer *markup = &c->out->markup;
    if (marks->flags || marks->style.sets || marks->style.left != 0 || marks->style.first_line != 0)
        markup->failed |= !array_push(&c->out->tags, (marked_tag){markup->n, *marks});
    buffer_add(markup, "</", 1 + is_end);
    /* Gumbo is older than this element, which is judged as the other is. */
    name = slice_is_any_case(name, "dialog") ? slice_of("aside") : name;
    buffer_add(markup, name.at, name.n);
    buffer_putc(markup, '>');
}

/* From the tag's name. */
static const char *read_tag(cutter *c, const char *at, bool is_end)
{
    slice name = {at, 0};
    while (!ends_name(at[name.n]))
        name.n++;
    html_marks marks = {};
    if (!*(at = read_attributes(is_end ? nullptr : &marks, at + name.n)))
        return at;
    bool is_empty = is_end || at[-1] == '/';
    const char *end = ++at;
    GumboTag tag = gumbo_tagn_enum(name.at, (unsigned)name.n);
    switch (tag) {
    case GUMBO_TAG_SCRIPT:
        return is_end ? at : find_script_end(at, name);
    case GUMBO_TAG_STYLE:
    case GUMBO_TAG_TITLE:
    case GUMBO_TAG_IFRAME:
    case GUMBO_TAG_NOFRAMES:
    case GUMBO_TAG_NOEMBED:
        return is_end ? at : find_end_tag(at, name);
    case GUMBO_TAG_SVG:
    case GUMBO_TAG_MATH:
    case GUMBO_TAG_TEMPLATE:
    case GUMBO_TAG_SELECT:
        if (!is_empty && !c->is_unclosed[tag])
            c->is_unclosed[tag] = !*(end = find_nesting_end(at, name, false));
        if (is_empty || !c->is_unclosed[tag])
            return end;
        return tag == GUMBO_TAG_TEMPLATE ? at : find_nesting_end(at, name, true);
    case GUMBO_TAG_FRAMESET:
    case GUMBO_TAG_ISINDEX:
        return at;
    case GUMBO_TAG_TEXTAREA:
    case GUMBO_TAG_XMP:
    case GUMBO_TAG_PLAINTEXT:
        end = is_end ? at : find_end_tag(at, name);
        name = tag == GUMBO_TAG_PLAINTEXT ? slice_of("xmp") : name;
        break;
    case GUMBO_TAG_PRE:
        c->n_preformatted = is_end ? MAX(c->n_preformatted, 1) - 1 : c->n_preformatted + 1;
        break;
    default:
        break;
    }
    add_tag(c, name, is_end, &marks);
    add_text(c, at, end);
    return end;
}

static const char *read_markup(cutter *c, const char *at)
{
    bool is_end = at[1] == '/';
    if (is_letter(at[1 + is_end]))
        return read_tag(c, at + 1 + is_end, is_end);
    if (strncmp(at, "<!--", 4) == 0)
        return skip_comment(at + 4);
    const char *end = skip_past(at, '>');
    if (strncasecmp(at, "<!doctype", strlen("<!doctype")) == 0)
        buffer_add(&c->out->markup, at, (size_t)(end - at));
    return end;
}

static bool opens_markup(const char *at)
{
    return is_letter(at[1]) || at[1] == '/' || at[1] == '!' || at[1] == '?';
}

void html_outline_make(html_outline *out, slice page)
{
    cutter c = {.out = out};
    for (const char *at = page.at; *at && !out->markup.failed;) {
        const char *markup = at;
        while ((markup = strchr(markup, '<')) && !opens_markup(markup))
            markup++;
        add_text(&c, at, markup ? markup : page.at + page.n);
        at = markup ? read_markup(&c, markup) : "";
    }
    buffer_string(&out->markup);
}

void html_outline_free(html_outline *outline)
{
    buffer_free(&outline->markup);
    free(outline->pieces.at);
    free(outline->tags.at);
}

static int by_place(const void *a, const void *b)
{
    size_t x = ((const marked_tag *)a)->place, y = ((const marked_tag *)b)->place;
    return (x > y) - (x < y);
}

const html_marks *html_outline_marks(const html_outline *outline, const char *tag)
{
    static const html_marks none;
    if (!tag || outline->tags.n == 0)
        return &none;
    const marked_tag wanted = {.place = (size_t)(tag - outline->markup.at)};
    const marked_tag *found =
        bsearch(&wanted, outline->tags.at, outline->tags.n, sizeof wanted, by_place);
    return found ? &found->marks : &none;
}

/* A page can spell a key with references, so none is trusted. */
void html_outline_restore(buffer *out, html_outline *outline, const char *text)
{
    for (const char *key; (key = strstr(text, KEY));) {
        buffer_add(out, text, (size_t)(key - text));
        text = key + strlen(KEY);
        size_t number = 0, n = 0;
        for (; n < KEY_DIGITS && is_ascii(text[n]) && text[n] >= ZERO; n++)
            number |= (size_t)(text[n] - ZERO) << (DIGIT_BITS * n);
        if (n == KEY_DIGITS && number < outline->pieces.n) {
            buffer_add(out, outline->pieces.at[number].at, outline->pieces.at[number].n);
            outline->pieces.at[number].n = 0;
            text += n;
        }
    }
    buffer_puts(out, text);
}
