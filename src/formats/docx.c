/* Word's documents (ECMA-376, part 1, chapter 17), transitional and strict. */
#include <stdio.h>

#include "base/error.h"
#include "formats/package.h"
#include "formats/readers.h"
#include "formats/styles.h"
#include "formats/xml.h"
#include "text/words.h"

#define MAX_ID_BYTES 256
#define BODY_OUTLINE_LEVEL '9'

/* A text box holds paragraphs within a paragraph. */
typedef struct {
    text_style paragraph, run;
    bool joins_next; /* The paragraph's mark is a tracked deletion. */
} flow;

typedef struct {
    prose *out;
    style_sheet sheet;
    char style_id[MAX_ID_BYTES]; /* While the styles are read. */
    flow flows[MAX_PROSE_LEVELS];
    bool in_paragraph_properties, in_text;
    uint64_t field_codes; /* For each open field, innermost last, whether its code is under way. */
    struct {
        uint32_t row, cell;
    } outer_cells[MAX_XML_DEPTH];
    size_t n_tables;
} docx;

static flow *current_flow(docx *d)
{
    return &d->flows[MIN(d->out->depth, MAX_PROSE_LEVELS - 1)];
}

static void set_indents(text_style *style, const char **attributes)
{
    const char *left = xml_attribute(attributes, "left");
    const char *hanging = xml_attribute(attributes, "hanging");
    left = *left ? left : xml_attribute(attributes, "start");
    if (*left) {
        style->sets |= SETS_LEFT;
        style->left = parse_length(slice_of(left));
    }
    if (*hanging || *xml_attribute(attributes, "firstLine")) {
        style->sets |= SETS_FIRST_LINE;
        style->first_line = -parse_length(slice_of(hanging));
    }
}

/* What a style and direct formatting say in the same words. */
static void set_property(text_style *paragraph, text_style *run, const char *name,
                         const char **attributes)
{
    if (xml_is(name, "ind")) {
        set_indents(paragraph, attributes);
    } else if (xml_is(name, "rFonts") && *xml_attribute(attributes, "ascii")) {
        style_set_font(run, slice_of(xml_attribute(attributes, "ascii")));
    } else if (xml_is(name, "vanish")) {
        run->sets |= SETS_HIDDEN;
        run->hidden = !is_listed(slice_of(xml_attribute(attributes, "val")), "0|false|off");
    } else if (xml_is(name, "numId") && paragraph->kind == BLOCK_PARAGRAPH) {
        if (!xml_is(xml_attribute(attributes, "val"), "0"))
            style_set_kind(paragraph, BLOCK_ITEM, 0);
    } else if (xml_is(name, "outlineLvl") && paragraph->kind == BLOCK_PARAGRAPH) {
        char level = *xml_attribute(attributes, "val");
        if (level >= '0' && level < BODY_OUTLINE_LEVEL)
            style_set_kind(paragraph, BLOCK_HEADING, (unsigned)(level - '0') + 1);
    }
}

static bool start_in_styles(void *context, const char *name, const char **attributes)
{
    docx *d = context;
    if (xml_is(name, "latentStyles") || xml_is(name, "docDefaults"))
        return false;
    if (xml_is(name, "style")) {
        snprintf(d->style_id, sizeof d->style_id, "%s", xml_attribute(attributes, "styleId"));
        return !xml_is(xml_attribute(attributes, "type"), "table");
    }
    if (xml_is(name, "basedOn"))
        style_set_parent(&d->sheet, d->style_id, xml_attribute(attributes, "val"));
    text_style *style = style_named(&d->sheet, d->style_id);
    if (xml_is(name, "name"))
        style_set_kind_by_name(style, slice_of(xml_attribute(attributes, "val")));
    set_property(style, style, name, attributes);
    return true;
}

static void add_text(docx *d, slice text)
{
    const text_style *run = &current_flow(d)->run;
    if (!run->hidden && !d->field_codes)
        prose_add(d->out, text, run->monospace);
}

static void on_text(void *context, slice text)
{
    docx *d = context;
    /* Only <br> breaks a line. Expat hands over each newline on its own. */
    if (d->in_text)
        add_text(d, slice_is(text, "\n") ? slice_of(" ") : text);
}

static void mark_field(docx *d, const char *type)
{
    if (xml_is(type, "begin"))
        d->field_codes = d->field_codes << 1 | 1;
    else
        d->field_codes = xml_is(type, "end") ? d->field_codes >> 1 : d->field_codes & ~(uint64_t)1;
}

static bool start_in_paragraph_properties(docx *d, const char *name, const char **attributes)
{
    flow *f = current_flow(d);
    text_style unused = {}; /* The formatting of the paragraph's mark. */
    if (xml_is(name, "pStyle")) {
        /* The id is all that a document without a list of styles has to go by. */
        style_set_kind_by_name(&f->paragraph, slice_of(xml_attribute(attributes, "val")));
        style_apply(&f->paragraph, &d->sheet, xml_attribute(attributes, "val"));
    }
    f->joins_next |= xml_is(name, "del") || xml_is(name, "moveFrom");
    set_property(&f->paragraph, &unused, name, attributes);
    return !xml_is(name, "pPrChange") && !xml_is(name, "rPrChange") && !xml_is(name, "sectPr");
}

static bool start_structure(docx *d, const char *name, const char **attributes)
{
    block_style *block = prose_style(d->out);
    if (xml_is(name, "tbl")) {
        d->outer_cells[d->n_tables].row = block->row;
        d->outer_cells[d->n_tables++].cell = block->cell;
    } else if (xml_is(name, "tr")) {
        block->row = prose_next_number(d->out);
    } else if (xml_is(name, "tc")) {
        block->cell = prose_next_number(d->out);
    } else if (xml_is(name, "txbxContent")) {
        prose_enter(d->out, false);
    } else if (xml_is(name, "footnote") || xml_is(name, "endnote")) {
        const char *type = xml_attribute(attributes, "type");
        if (*type && !xml_is(type, "normal"))
            return false;
        prose_enter(d->out, true);
    }
    /* Fallback repeats what newer readers take from Choice; rt is a reading above a word. */
    return !xml_is(name, "del") && !xml_is(name, "moveFrom") && !xml_is(name, "Fallback") &&
           !xml_is(name, "rPrChange") && !xml_is(name, "oMath") && !xml_is(name, "rt") &&
           !xml_is(name, "sdtPr");
}

static bool start_in_body(void *context, const char *name, const char **attributes)
{
    docx *d = context;
    flow *f = current_flow(d);
    if (d->in_paragraph_properties)
        return start_in_paragraph_properties(d, name, attributes);
    if (xml_is(name, "t")) {
        d->in_text = true;
    } else if (xml_is(name, "r")) {
        f->run = f->paragraph;
    } else if (xml_is(name, "p")) {
        *f = (flow){};
    } else if (xml_is(name, "pPr")) {
        d->in_paragraph_properties = true;
    } else if (xml_is(name, "rStyle")) {
        style_apply(&f->run, &d->sheet, xml_attribute(attributes, "val"));
    } else if (xml_is(name, "tab") || xml_is(name, "ptab")) {
        add_text(d, slice_of("\t"));
    } else if (xml_is(name, "br") || xml_is(name, "cr")) {
        add_text(d, slice_of("\n"));
    } else if (xml_is(name, "noBreakHyphen")) {
        add_text(d, slice_of("-"));
    } else if (xml_is(name, "fldChar")) {
        mark_field(d, xml_attribute(attributes, "fldCharType"));
    } else {
        set_property(&f->run, &f->run, name, attributes);
        return start_structure(d, name, attributes);
    }
    return true;
}

static void end_in_body(void *context, const char *name)
{
    docx *d = context;
    d->in_text = false;
    if (d->in_paragraph_properties) {
        d->in_paragraph_properties = !xml_is(name, "pPr");
    } else if (xml_is(name, "p")) {
        if (!current_flow(d)->joins_next)
            end_styled_block(d->out, &current_flow(d)->paragraph);
        d->field_codes = 0; /* So that a field which is never closed hides no more than this. */
    } else if (xml_is(name, "tbl") && d->n_tables > 0) {
        prose_style(d->out)->row = d->outer_cells[--d->n_tables].row;
        prose_style(d->out)->cell = d->outer_cells[d->n_tables].cell;
    } else if (xml_is(name, "txbxContent") || xml_is(name, "footnote") || xml_is(name, "endnote")) {
        prose_leave(d->out);
    }
}

static hld_status read_parts(docx *d, archive *package, hld_error *err)
{
    const xml_handler styles = {start_in_styles, nullptr, nullptr, d};
    const xml_handler body = {start_in_body, end_in_body, on_text, d};
    char found[MAX_PART_NAME], part[MAX_PART_NAME];
    TRY(related_part(found, package, "", "officeDocument", err));
    const char *document = *found ? found : "word/document.xml";
    TRY(related_part(part, package, document, "styles", err));
    if (*part)
        TRY(xml_read_part(package, part, &styles, err));
    TRY(xml_read_part(package, document, &body, err));
    for (size_t i = 0; i < 2; i++) {
        TRY(related_part(part, package, document, i == 0 ? "footnotes" : "endnotes", err));
        if (*part)
            TRY(xml_read_part(package, part, &body, err));
    }
    /* Word converts such a part when it opens the file, so the text here would be incomplete. */
    TRY(related_part(part, package, document, "aFChunk", err));
    if (*part)
        return fail(err, HLD_ERR_INPUT,
                    "part of the text is an embedded web page; open the file and save it again");
    return d->sheet.failed ? fail_memory(err) : HLD_OK;
}

hld_status read_docx(prose *out, slice bytes, hld_error *err)
{
    archive *package;
    TRY(archive_open(&package, bytes, err));
    docx d = {.out = out};
    hld_status status = read_parts(&d, package, err);
    style_sheet_free(&d.sheet);
    archive_close(package);
    return status;
}
