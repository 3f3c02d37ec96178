/* OpenDocument texts (ODF 1.3, part 3). */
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
    "alphabetical-index|user-index|object-index|index-title-template|bibliography-source|number|"
    "ruby-text|forms|script|object|binary-data|hidden-text|placeholder|covered-table-cell";

/* Each may hold paragraphs, and stand within one. */
static const char asides[] = "note|frame|custom-shape|g|rect|ellipse|circle|line|polyline|polygon|"
                             "regular-polygon|path|connector|caption|measure";

/* What an element hands down to its contents. */
typedef struct {
    text_style style;
    bool in_paragraph, in_list;
    bool is_aside; /* The element itself. */
    uint32_t row, cell;
} scope;

typedef struct {
    prose *out;
    style_sheet sheet;
    char style_id[MAX_ID_BYTES]; /* Of the style being defined, or "". */
    bool in_content, in_body, encrypted;
    scope scopes[MAX_XML_DEPTH];
    size_t depth;
} odt;

/* Styles of different families may share a name. */
static const char *style_id(char out[MAX_ID_BYTES], char family, const char *name)
{
    size_t n = strnlen(name, MAX_ID_BYTES - 2);
    out[0] = family;
    memcpy(out + 1, name, n);
    out[n + 1] = '\0';
    return out;
}

static void apply_style(text_style *style, const odt *d, char family, const char **attributes)
{
    char id[MAX_ID_BYTES];
    style_apply(style, &d->sheet, style_id(id, family, xml_attribute(attributes, "style-name")));
}

static bool start_style(odt *d, const char **attributes)
{
    const char *family = xml_attribute(attributes, "family");
    const char *name = xml_attribute(attributes, "name");
    const char *parent = xml_attribute(attributes, "parent-style-name");
    if (*family && !xml_is(family, "paragraph") && !xml_is(family, "text"))
        return false;
    char id[MAX_ID_BYTES];
    style_id(d->style_id, *family == 't' ? 't' : 'p', name);
    style_set_kind_by_name(style_named(&d->sheet, d->style_id), slice_of(name));
    if (*parent)
        style_set_parent(&d->sheet, d->style_id, style_id(id, *d->style_id, parent));
    return true;
}

/* The automatic styles beside the master pages are theirs alone, whatever their names. */
static bool start_before_body(odt *d, const char *name, const char **attributes)
{
    if (xml_is(name, "style"))
        return start_style(d, attributes);
    if (!*d->style_id)
        return !xml_is(name, "master-styles") && !xml_is(name, "scripts") &&
               (d->in_content || !xml_is(name, "automatic-styles"));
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
    if (*(value = xml_attribute(attributes, "font-name")) ||
        *(value = xml_attribute(attributes, "font-family")))
        style_set_font(style, slice_of(value));
    if (xml_is(name, "text-properties") && *(value = xml_attribute(attributes, "display"))) {
        style->sets |= SETS_HIDDEN;
        style->hidden = xml_is(value, "none");
    }
    return true;
}

static bool shows_text(const scope *s)
{
    return s->in_paragraph && !s->style.hidden;
}

static void add_character(odt *d, const scope *s, const char *character)
{
    if (shows_text(s))
        prose_add(d->out, slice_of(character), s->style.monospace);
}

static void on_text(void *context, slice text)
{
    odt *d = context;
    const scope *s = &d->scopes[d->depth];
    if (shows_text(s))
        prose_add_flowing(d->out, text, s->style.monospace);
}

static void start_paragraph(odt *d, scope *s, const char *name, const char **attributes)
{
    s->in_paragraph = true;
    s->style = (text_style){};
    apply_style(&s->style, d, 'p', attributes);
    char level = *xml_attribute(attributes, "outline-level");
    if (xml_is(name, "h"))
        style_set_kind(&s->style, BLOCK_HEADING, is_digit(level) ? (unsigned)(level - '0') : 1);
    else if (s->in_list && s->style.kind == BLOCK_PARAGRAPH)
        style_set_kind(&s->style, BLOCK_ITEM, 0);
}

static bool start_structure(odt *d, scope *s, const char *name, const char **attributes)
{
    if (xml_is(name, "list-item") || xml_is(name, "numbered-paragraph")) {
        s->in_list = true;
    } else if (xml_is(name, "table-row")) {
        s->row = prose_next_number(d->out);
    } else if (xml_is(name, "table-cell")) {
        s->cell = prose_next_number(d->out);
    } else if (xml_is(name, "section")) {
        return !xml_is(xml_attribute(attributes, "display"), "none");
    } else if (xml_is(name, "hidden-paragraph")) {
        s[-1].style.hidden |= xml_is(xml_attribute(attributes, "is-hidden"), "true");
        return false;
    } else if (is_listed(slice_of(name), asides)) {
        prose_enter(d->out, xml_is(name, "note"));
        *s = (scope){.is_aside = true};
    } else {
        return !is_listed(slice_of(name), passed_over);
    }
    return true;
}

/* `s` is the element's own scope. */
static bool start_in_body(odt *d, scope *s, const char *name, const char **attributes)
{
    if (xml_is(name, "span")) {
        text_style inner = s->style;
        apply_style(&inner, d, 't', attributes);
        s->style.monospace = inner.monospace;
        s->style.hidden = inner.hidden;
    } else if (xml_is(name, "p") || xml_is(name, "h")) {
        start_paragraph(d, s, name, attributes);
    } else if (xml_is(name, "s")) {
        long count = strtol(xml_attribute(attributes, "c"), nullptr, 10);
        for (long i = 0; i < MIN(MAX(count, 1), MAX_SPACES); i++)
            add_character(d, s, " ");
    } else if (xml_is(name, "tab") || xml_is(name, "line-break")) {
        add_character(d, s, *name == 't' ? "\t" : "\n");
    } else {
        return start_structure(d, s, name, attributes);
    }
    return true;
}

static bool on_start(void *context, const char *name, const char **attributes)
{
    odt *d = context;
    scope *s = &d->scopes[d->depth + 1];
    *s = s[-1];
    s->is_aside = false;
    d->in_body |= d->in_content && xml_is(name, "body");
    bool entered =
        d->in_body ? start_in_body(d, s, name, attributes) : start_before_body(d, name, attributes);
    d->depth += entered;
    return entered;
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
    } else if (s->is_aside) {
        prose_leave(d->out);
    }
}

static bool start_in_manifest(void *context, const char *name, const char **)
{
    ((odt *)context)->encrypted |= xml_is(name, "encryption-data");
    return true;
}

static bool is_encrypted(odt *d, archive *package)
{
    const xml_handler handler = {.start = start_in_manifest, .context = d};
    xml_read_part(package, "META-INF/manifest.xml", &handler, nullptr);
    return d->encrypted;
}

static hld_status read_parts(odt *d, archive *package, hld_error *err)
{
    const xml_handler handler = {on_start, on_end, on_text, d};
    if (archive_find(package, "styles.xml") != NO_MEMBER)
        TRY(xml_read_part(package, "styles.xml", &handler, err));
    d->in_content = true;
    TRY(xml_read_part(package, "content.xml", &handler, err));
    return d->sheet.failed ? fail_memory(err) : HLD_OK;
}

hld_status read_odt(prose *out, slice bytes, hld_error *err)
{
    archive *package;
    TRY(archive_open(&package, bytes, err));
    odt d = {.out = out};
    hld_status status = read_parts(&d, package, err);
    if (status == HLD_ERR_INPUT && is_encrypted(&d, package))
        set_error(err, status,
                  "an OpenDocument text encrypted with a password; save a copy without one");
    style_sheet_free(&d.sheet);
    archive_close(package);
    return status;
}
