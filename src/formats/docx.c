/* Word's documents (ECMA-376, part 1, chapter 17), transitional and strict. */
#include <stdio.h>

#include "base/error.h"
#include "formats/readers.h"
#include "formats/relationships.h"
#include "formats/styles.h"
#include "formats/xml.h"
#include "text/words.h"

#define MAX_ID_BYTES 256

/* A program that fills a content control may leave it marked as showing its prompt. So its text
 * is a prompt only in the style of one, or under about 20 words. */
#define FEWEST_ANSWER_BYTES 120

/* A text box holds paragraphs within a paragraph. */
typedef struct {
    text_style paragraph, run;
    bool joins_next;       /* The paragraph's mark is a tracked deletion. */
    bool has_prompt_style; /* Of the run. */
} flow;

/* What an element hands down to its contents. */
typedef struct {
    bool is_void;       /* A deleted row or cell. */
    bool claims_prompt; /* A content control that says that it shows its prompt. */
    bool has_marks;     /* It holds the properties of one of those three. */
    prose_place control_start;
    uint32_t row, cell;
    size_t n_added_before;
} scope;

typedef struct {
    prose *out;
    style_sheet sheet;
    char style_id[MAX_ID_BYTES]; /* Of the style being defined, then of the latest paragraph. */
    char default_id[MAX_ID_BYTES], prompt_id[MAX_ID_BYTES];
    text_style latest_style, default_indents;
    flow flows[MAX_PROSE_LEVELS];
    bool in_paragraph_properties, in_text;
    uint64_t field_codes; /* For each open field, innermost last, whether its code is under way. */
    size_t n_added;       /* Pieces of text so far. */
    scope scopes[MAX_XML_DEPTH];
    size_t depth;
} docx;

static bool is_off(const char *value)
{
    return is_listed(slice_of(value), "0|false|off");
}

/* It holds the formatting from before a tracked change. */
static bool is_former_formatting(const char *name)
{
    return xml_is(name, "rPrChange") || xml_is(name, "pPrChange");
}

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
        run->hidden = !is_off(xml_attribute(attributes, "val"));
    } else if (xml_is(name, "numId") && paragraph->kind == BLOCK_PARAGRAPH) {
        if (!xml_is(xml_attribute(attributes, "val"), "0"))
            style_set_kind(paragraph, BLOCK_ITEM, 0);
    } else if (xml_is(name, "outlineLvl") && paragraph->kind == BLOCK_PARAGRAPH) {
        style_set_outline_level(paragraph, *xml_attribute(attributes, "val") - '0');
    }
}

static bool start_in_styles(void *context, const char *name, const char **attributes)
{
    docx *d = context;
    if (xml_is(name, "latentStyles") || xml_is(name, "docDefaults") || is_former_formatting(name))
        return false;
    if (xml_is(name, "style")) {
        snprintf(d->style_id, sizeof d->style_id, "%s", xml_attribute(attributes, "styleId"));
        const char *type = xml_attribute(attributes, "type");
        const char *is_default = xml_attribute(attributes, "default");
        if (xml_is(type, "paragraph") && *is_default && !is_off(is_default))
            memcpy(d->default_id, d->style_id, sizeof d->default_id);
        return !xml_is(type, "table");
    }
    if (xml_is(name, "basedOn"))
        style_set_parent(&d->sheet, d->style_id, xml_attribute(attributes, "val"));
    if (xml_is(name, "name") && xml_is(xml_attribute(attributes, "val"), "Placeholder Text"))
        memcpy(d->prompt_id, d->style_id, sizeof d->prompt_id);
    text_style *style = style_named(&d->sheet, d->style_id);
    if (xml_is(name, "name"))
        style_set_kind_by_name(style, slice_of(xml_attribute(attributes, "val")));
    set_property(style, style, name, attributes);
    return true;
}

static bool shows_text(docx *d)
{
    const flow *f = current_flow(d);
    const scope *s = &d->scopes[d->depth];
    return !f->run.hidden && !d->field_codes && !s->is_void &&
           !(s->claims_prompt && f->has_prompt_style);
}

static void add_character(docx *d, const char *character)
{
    if (shows_text(d))
        prose_add(d->out, slice_of(character), current_flow(d)->run.monospace);
}

static void on_text(void *context, slice text)
{
    docx *d = context;
    d->n_added += d->in_text;
    if (d->in_text && shows_text(d))
        prose_add_flowing(d->out, text, current_flow(d)->run.monospace);
}

static void mark_field(docx *d, const char *type)
{
    if (xml_is(type, "begin"))
        d->field_codes = d->field_codes << 1 | 1;
    else
        d->field_codes = xml_is(type, "end") ? d->field_codes >> 1 : d->field_codes & ~(uint64_t)1;
}

/* Most paragraphs have the style of the one before. */
static text_style paragraph_style(docx *d, const char *id)
{
    if (!xml_is(d->style_id, id)) {
        snprintf(d->style_id, sizeof d->style_id, "%s", id);
        d->latest_style = (text_style){};
        /* The id is all that a document without a list of styles has to go by. */
        style_set_kind_by_name(&d->latest_style, slice_of(id));
        style_apply(&d->latest_style, &d->sheet, id);
    }
    return d->latest_style;
}

/* In a character style, hiding is a toggle: it shows what the paragraph's style hides. The run's
 * own setting overrules both. */
static void apply_character_style(docx *d, flow *f, const char *id)
{
    bool was_hidden = f->run.hidden;
    f->run.hidden = false;
    style_apply(&f->run, &d->sheet, id);
    f->run.hidden = f->run.sets & SETS_HIDDEN ? was_hidden : f->run.hidden != f->paragraph.hidden;
    f->has_prompt_style = xml_is(id, d->prompt_id);
}

static bool start_in_paragraph_properties(docx *d, const char *name, const char **attributes)
{
    flow *f = current_flow(d);
    text_style unused = {}; /* The formatting of the paragraph's mark. */
    if (xml_is(name, "pStyle"))
        f->paragraph = paragraph_style(d, xml_attribute(attributes, "val"));
    f->joins_next |= xml_is(name, "del") || xml_is(name, "moveFrom");
    set_property(&f->paragraph, &unused, name, attributes);
    return !is_former_formatting(name) && !xml_is(name, "sectPr");
}

static bool is_aside(const char *name)
{
    return xml_is(name, "txbxContent") || xml_is(name, "footnote") || xml_is(name, "endnote");
}

/* `s` is the element's own scope. */
static bool start_structure(docx *d, scope *s, const char *name, const char **attributes)
{
    if (xml_is(name, "tr")) {
        s->row = prose_next_number(d->out);
    } else if (xml_is(name, "tc")) {
        s->cell = prose_next_number(d->out);
    } else if (xml_is(name, "sdt")) {
        s->claims_prompt = false;
        s->control_start = prose_here(d->out);
    } else if (xml_is(name, "trPr") || xml_is(name, "tcPr") || xml_is(name, "sdtPr")) {
        s->has_marks = true;
    } else if (xml_is(name, "Choice") || xml_is(name, "Fallback")) {
        /* Each says the same for another reader. The first that has text is one for this. */
        return d->n_added == s[-1].n_added_before;
    } else if (is_aside(name)) {
        const char *type = xml_attribute(attributes, "type");
        if (*type && !xml_is(type, "normal"))
            return false;
        prose_enter(d->out, *name != 't');
        s->row = s->cell = 0;
    }
    /* rt is a reading above a word, and a locked canvas is a picture with paragraphs of its own. */
    return !xml_is(name, "del") && !xml_is(name, "moveFrom") && !is_former_formatting(name) &&
           !xml_is(name, "oMath") && !xml_is(name, "rt") && !xml_is(name, "lockedCanvas");
}

static bool start_element(docx *d, scope *s, const char *name, const char **attributes)
{
    flow *f = current_flow(d);
    if (d->in_paragraph_properties)
        return start_in_paragraph_properties(d, name, attributes);
    if (xml_is(name, "t")) {
        d->in_text = true;
    } else if (xml_is(name, "r")) {
        f->run = f->paragraph;
        f->has_prompt_style = false;
    } else if (xml_is(name, "p")) {
        *f = (flow){.paragraph = d->default_indents};
    } else if (xml_is(name, "pPr")) {
        d->in_paragraph_properties = true;
    } else if (xml_is(name, "rStyle")) {
        apply_character_style(d, f, xml_attribute(attributes, "val"));
    } else if (xml_is(name, "tab") || xml_is(name, "ptab")) {
        add_character(d, "\t");
    } else if (xml_is(name, "br") || xml_is(name, "cr")) {
        add_character(d, "\n");
    } else if (xml_is(name, "noBreakHyphen")) {
        add_character(d, "-");
    } else if (xml_is(name, "fldChar")) {
        mark_field(d, xml_attribute(attributes, "fldCharType"));
    } else {
        set_property(&f->run, &f->run, name, attributes);
        return start_structure(d, s, name, attributes);
    }
    return true;
}

static bool start_in_body(void *context, const char *name, const char **attributes)
{
    docx *d = context;
    scope *outer = &d->scopes[d->depth], *s = outer + 1;
    if (outer->has_marks) {
        outer[-1].is_void |= xml_is(name, "del") || xml_is(name, "cellDel");
        outer[-1].claims_prompt |=
            xml_is(name, "showingPlcHdr") && !is_off(xml_attribute(attributes, "val"));
        return false;
    }
    *s = *outer;
    s->n_added_before = d->n_added;
    bool entered = start_element(d, s, name, attributes);
    d->depth += entered;
    return entered;
}

static void end_paragraph(docx *d, const scope *s)
{
    prose_style(d->out)->row = s->row;
    prose_style(d->out)->cell = s->cell;
    end_styled_block(d->out, &current_flow(d)->paragraph);
}

static void end_in_body(void *context, const char *name)
{
    docx *d = context;
    const scope *s = &d->scopes[d->depth--];
    d->in_text = false;
    if (d->in_paragraph_properties) {
        d->in_paragraph_properties = !xml_is(name, "pPr");
    } else if (xml_is(name, "p")) {
        if (!current_flow(d)->joins_next)
            end_paragraph(d, s);
        d->field_codes = 0; /* So that a field which is never closed hides no more than this. */
    } else if (xml_is(name, "tc")) {
        end_paragraph(d, s);
    } else if (s->claims_prompt && xml_is(name, "sdt")) {
        prose_drop_if_under(d->out, &s->control_start, FEWEST_ANSWER_BYTES);
    } else if (is_aside(name)) {
        prose_leave(d->out);
    }
}

/* A paragraph that names no style has the default one. Its font marks no code. */
static hld_status read_styles(docx *d, archive *package, const char *part, hld_error *err)
{
    TRY(xml_read_part(package, part, &(xml_handler){.start = start_in_styles, .context = d}, err));
    text_style usual = {};
    style_apply(&usual, &d->sheet, d->default_id);
    d->default_indents = (text_style){.left = usual.left, .first_line = usual.first_line};
    *d->style_id = '\0';
    return d->sheet.failed ? fail_memory(err) : HLD_OK;
}

static hld_status read_parts(docx *d, archive *package, relationships *related, hld_error *err)
{
    const xml_handler body = {start_in_body, end_in_body, on_text, d};
    char document[MAX_PART_NAME], part[MAX_PART_NAME];
    TRY(read_main_relationships(related, document, package, "word/document.xml", err));
    /* Word converts such a part when it opens the file, so the text here would be incomplete. */
    if (part_by_type(part, related, "aFChunk") || part_by_type(part, related, "afChunk"))
        return fail(err, HLD_ERR_INPUT,
                    "part of the text is an embedded web page; open the file and save it again");
    if (part_by_type(part, related, "styles"))
        TRY(read_styles(d, package, part, err));
    TRY(xml_read_part(package, document, &body, err));
    for (size_t i = 0; i < 2; i++)
        if (part_by_type(part, related, i == 0 ? "footnotes" : "endnotes"))
            TRY(xml_read_part(package, part, &body, err));
    return HLD_OK;
}

hld_status read_docx(prose *out, slice bytes, hld_error *err)
{
    archive *package;
    TRY(archive_open(&package, bytes, err));
    docx d = {.out = out, .prompt_id = "PlaceholderText"};
    relationships related;
    hld_status status = read_parts(&d, package, &related, err);
    relationships_free(&related);
    style_sheet_free(&d.sheet);
    archive_close(package);
    return status;
}
