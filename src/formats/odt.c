/* OpenDocument texts (ODF 1.3, part 3). */
#include <stdio.h>

#include "base/error.h"
#include "formats/readers.h"
#include "formats/styles.h"
#include "formats/xml.h"
#include "text/ascii.h"
#include "text/words.h"

#define MAX_ID_BYTES 256
#define MAX_SPACES 80

static const char passed_over[] =
    "annotation|tracked-changes|note-citation|table-of-content|illustration-index|table-index|"
    "alphabetical-index|index-title-template|bibliography-source|master-styles|default-style|"
    "title|desc|number|ruby-text|forms|script|object|binary-data|hidden-text";

/* What an element hands down to its contents. */
typedef struct {
    text_style style;
    bool in_paragraph, in_list;
    uint32_t row, cell;
} scope;

typedef struct {
    prose *out;
    style_sheet sheet;
    char style_id[MAX_ID_BYTES]; /* Of the style being defined, or "". */
    bool in_body, encrypted;
    scope scopes[MAX_XML_DEPTH];
    size_t depth;
} odt;

static void define_style(odt *d, const char *name, const char **attributes)
{
    if (xml_is(name, "style")) {
        snprintf(d->style_id, sizeof d->style_id, "%s", xml_attribute(attributes, "name"));
        style_set_kind_by_name(style_named(&d->sheet, d->style_id), slice_of(d->style_id));
        if (*xml_attribute(attributes, "parent-style-name"))
            style_set_parent(&d->sheet, d->style_id,
                             xml_attribute(attributes, "parent-style-name"));
    }
    if (!*d->style_id)
        return;
    text_style *style = style_named(&d->sheet, d->style_id);
    const char *value;
    if (*(value = xml_attribute(attributes, "margin-left"))) {
        style->sets |= SETS_LEFT;
        style->left = parse_length(slice_of(value));
    }
    if (*(value = xml_attribute(attributes, "text-indent"))) {
        style->sets |= SETS_FIRST_LINE;
        style->first_line = parse_length(slice_of(value));
    }
    if (*(value = xml_attribute(attributes, "font-name")))
        style_set_font(style, slice_of(value));
    if (xml_is(name, "text-properties") && *(value = xml_attribute(attributes, "display"))) {
        style->sets |= SETS_HIDDEN;
        style->hidden = xml_is(value, "none");
    }
}

static void add_text(odt *d, slice text)
{
    const scope *s = &d->scopes[d->depth];
    if (s->in_paragraph && !s->style.hidden)
        prose_add(d->out, text, s->style.monospace);
}

static void on_text(void *context, slice text)
{
    /* Only <line-break> breaks a line. Expat hands over each newline on its own. */
    add_text(context, slice_is(text, "\n") ? slice_of(" ") : text);
}

static void start_paragraph(odt *d, scope *s, const char *name, const char **attributes)
{
    s->in_paragraph = true;
    s->style = (text_style){};
    style_apply(&s->style, &d->sheet, xml_attribute(attributes, "style-name"));
    char level = *xml_attribute(attributes, "outline-level");
    if (xml_is(name, "h"))
        style_set_kind(&s->style, BLOCK_HEADING, is_digit(level) ? (unsigned)(level - '0') : 1);
    else if (s->in_list && s->style.kind == BLOCK_PARAGRAPH)
        style_set_kind(&s->style, BLOCK_ITEM, 0);
}

static void start_in_body(odt *d, scope *s, const char *name, const char **attributes)
{
    if (xml_is(name, "span")) {
        text_style inner = s->style;
        style_apply(&inner, &d->sheet, xml_attribute(attributes, "style-name"));
        s->style.monospace = inner.monospace;
        s->style.hidden = inner.hidden;
    } else if (xml_is(name, "p") || xml_is(name, "h")) {
        start_paragraph(d, s, name, attributes);
    } else if (xml_is(name, "s")) {
        long count = strtol(xml_attribute(attributes, "c"), nullptr, 10);
        for (long i = 0; i < MIN(MAX(count, 1), MAX_SPACES); i++)
            add_text(d, slice_of(" "));
    } else if (xml_is(name, "tab") || xml_is(name, "line-break")) {
        add_text(d, slice_of(*name == 't' ? "\t" : "\n"));
    } else if (xml_is(name, "list-item")) {
        s->in_list = true;
    } else if (xml_is(name, "table-row")) {
        s->row = prose_next_number(d->out);
    } else if (xml_is(name, "table-cell")) {
        s->cell = prose_next_number(d->out);
    } else if (xml_is(name, "note") || xml_is(name, "frame") || xml_is(name, "custom-shape")) {
        prose_enter(d->out, *name == 'n');
        *s = (scope){};
    }
}

static bool on_start(void *context, const char *name, const char **attributes)
{
    odt *d = context;
    if (!xml_is(name, "span") && is_listed(slice_of(name), passed_over))
        return false;
    d->scopes[d->depth + 1] = d->scopes[d->depth];
    d->depth++;
    d->in_body |= xml_is(name, "body");
    if (d->in_body)
        start_in_body(d, &d->scopes[d->depth], name, attributes);
    else
        define_style(d, name, attributes);
    return true;
}

static void on_end(void *context, const char *name)
{
    odt *d = context;
    const scope *s = &d->scopes[d->depth--];
    if (!d->in_body) {
        if (xml_is(name, "style"))
            *d->style_id = '\0';
    } else if (xml_is(name, "p") || xml_is(name, "h")) {
        prose_style(d->out)->row = s->row;
        prose_style(d->out)->cell = s->cell;
        end_styled_block(d->out, &s->style);
    } else if (xml_is(name, "note") || xml_is(name, "frame") || xml_is(name, "custom-shape")) {
        prose_leave(d->out);
    }
}

static bool start_in_manifest(void *context, const char *name, const char **)
{
    ((odt *)context)->encrypted |= xml_is(name, "encryption-data");
    return true;
}

static hld_status read_parts(odt *d, archive *package, hld_error *err)
{
    static const char manifest[] = "META-INF/manifest.xml";
    const xml_handler handler = {on_start, on_end, on_text, d};
    if (archive_find(package, manifest) != NO_MEMBER)
        TRY(xml_read_part(package, manifest, &(xml_handler){start_in_manifest, nullptr, nullptr, d},
                          err));
    if (d->encrypted)
        return fail(err, HLD_ERR_INPUT,
                    "an OpenDocument text encrypted with a password; save a copy without one");
    if (archive_find(package, "styles.xml") != NO_MEMBER)
        TRY(xml_read_part(package, "styles.xml", &handler, err));
    TRY(xml_read_part(package, "content.xml", &handler, err));
    return d->sheet.failed ? fail_memory(err) : HLD_OK;
}

hld_status read_odt(prose *out, slice bytes, hld_error *err)
{
    archive *package;
    TRY(archive_open(&package, bytes, err));
    odt d = {.out = out};
    hld_status status = read_parts(&d, package, err);
    style_sheet_free(&d.sheet);
    archive_close(package);
    return status;
}
