/* Web pages: the article, without what surrounds it. Nothing that holds most of the page's text is
 * ever dropped, whatever it is called. */
#include <string.h>

#include "formats/html_tree.h"
#include "formats/readers.h"
#include "formats/styles.h"
#include "text/ascii.h"
#include "text/words.h"

/* A block with more than this share of its text in links is a menu. */
#define MOST_LINK_SHARE 0.75

static const char never_prose[] = "head|title|script|style|noscript|noframes|iframe|object|canvas|"
                                  "video|audio|button|rt|rp|del|datalist|" HTML_NOT_PROSE;
static const char surrounding_tags[] = "nav|aside|footer|menu|dialog|form|textarea";
static const char surrounding_roles[] = "navigation|banner|contentinfo|complementary|search|dialog";

/* Any part of a class or an id, as "site-footer" has two. */
static const char surrounding_names[] =
    "nav|navbar|navbox|navigation|menu|sidebar|footer|masthead|breadcrumb|breadcrumbs|toc|comment|"
    "comments|cookie|cookies|consent|share|sharing|social|related|promo|cta|advert|ad|ads|banner|"
    "newsletter|subscribe|popup|modal|pagination|skip|editsection|noprint|catlinks|printfooter";

static const char block_tags[] =
    "p|div|li|h1|h2|h3|h4|h5|h6|td|th|tr|table|ul|ol|dl|dt|dd|pre|blockquote|section|article|main|"
    "header|footer|aside|nav|figure|figcaption|caption|address|hr|body|center|details|summary|form";

/* What an element hands down to its contents. */
typedef struct {
    text_style style;
    uint32_t row, cell;
    bool in_link, in_article, is_raised, keeps_spaces;
} scope;

typedef struct {
    prose *out;
    size_t page_weight, link_bytes, block_bytes;
    struct {
        const GumboNode *node;
        size_t weight;
    } trunk[MAX_HTML_DEPTH + 1]; /* What holds most of the text, from the innermost out. */
    size_t trunk_length;
    scope scopes[MAX_HTML_DEPTH + 1];
} page;

static slice tag_of(const GumboNode *node)
{
    const GumboElement *e = &node->v.element;
    if (e->tag != GUMBO_TAG_UNKNOWN)
        return slice_of(gumbo_normalized_tagname(e->tag));
    slice tag = {e->original_tag.data, e->original_tag.length};
    size_t n = 1;
    while (n < tag.n && !is_blank(tag.at[n]) && tag.at[n] != '>' && tag.at[n] != '/')
        n++;
    return tag.n > 0 ? (slice){tag.at + 1, n - 1} : slice_of("");
}

static slice attribute(const GumboNode *node, const char *name)
{
    const GumboAttribute *found = gumbo_get_attribute(&node->v.element.attributes, name);
    return slice_of(found ? found->value : "");
}

/* A property of the element's own style. */
static slice property(const GumboNode *node, const char *name)
{
    for (slice rest = attribute(node, "style"); rest.n > 0;) {
        slice value = slice_take(&rest, ';');
        if (slice_is_any_case(slice_trim(slice_take(&value, ':')), name))
            return slice_trim(value);
    }
    return slice_of("");
}

static bool is_weightless(const GumboNode *node)
{
    return attribute(node, "href").n > 0 || is_listed(tag_of(node), never_prose);
}

static size_t weigh_text(const GumboNode *node)
{
    return node->type == GUMBO_NODE_TEXT ? slice_trim(slice_of(node->v.text.text)).n : 0;
}

/* The bytes of text outside links. */
static size_t weigh(const GumboNode *root)
{
    size_t weight = 0;
    for (html_walk w = {.root = root}; html_walk_next(&w);) {
        weight += weigh_text(w.node);
        if (w.node->type == GUMBO_NODE_ELEMENT && !w.leaving)
            w.leaving = is_weightless(w.node);
    }
    return weight;
}

/* In one pass, since weighing each element on its own takes the page's size times its depth. */
static void find_trunk(page *p, const GumboNode *root)
{
    size_t weight = 0, before[MAX_HTML_DEPTH + 1] = {};
    for (html_walk w = {.root = root}; html_walk_next(&w);) {
        weight += weigh_text(w.node);
        if (w.node->type != GUMBO_NODE_ELEMENT)
            continue;
        if (!w.leaving) {
            before[w.depth] = weight;
            w.leaving = is_weightless(w.node);
        } else if (2 * (weight - before[w.depth]) > p->page_weight) {
            p->trunk[p->trunk_length].node = w.node;
            p->trunk[p->trunk_length++].weight = weight - before[w.depth];
        }
    }
}

static bool holds_most(const page *p, const GumboNode *node)
{
    for (size_t i = 0; i < p->trunk_length; i++)
        if (p->trunk[i].node == node)
            return true;
    return false;
}

static bool has_listed_part(slice names, const char *list)
{
    for (size_t start = 0, end; start < names.n; start = end + 1) {
        for (end = start; end < names.n && is_letter(names.at[end]);)
            end++;
        if (is_listed((slice){names.at + start, end - start}, list))
            return true;
    }
    return false;
}

/* Google Docs marks a comment or a note only by the id of the anchor that it opens with. */
static bool opens_with_anchor(const GumboNode *node, const char *prefix)
{
    if (node->v.element.tag != GUMBO_TAG_DIV)
        return false;
    for (size_t depth = 0; depth < 2; depth++) {
        const GumboVector *children = &node->v.element.children;
        if (children->length == 0 || (node = children->data[0])->type != GUMBO_NODE_ELEMENT)
            return false;
    }
    const char *id = attribute(node, "id").at;
    return strncmp(id, prefix, strlen(prefix)) == 0 && is_digit(id[strlen(prefix)]);
}

static bool is_left_out(const page *p, const GumboNode *node, const scope *s)
{
    slice tag = tag_of(node), classes = attribute(node, "class");
    if (is_listed(tag, never_prose))
        return true;
    /* A generator names a heading's or a section's id after its title, which may be anything. */
    bool has_plain_id = is_listed(tag, "div|ul|table") &&
                        !slice_is(take_word(&(slice){classes.at, classes.n}), "section");
    bool is_named = !s->keeps_spaces &&
                    (has_listed_part(classes, surrounding_names) ||
                     (has_plain_id && has_listed_part(attribute(node, "id"), surrounding_names)));
    bool is_note_call = slice_is(tag, "sup") && !s->is_raised && weigh(node) == 0;
    bool is_hidden = gumbo_get_attribute(&node->v.element.attributes, "hidden") ||
                     slice_is(attribute(node, "aria-hidden"), "true") ||
                     slice_is_any_case(property(node, "display"), "none");
    bool surrounds = is_listed(tag, surrounding_tags) ||
                     (slice_is(tag, "header") && !s->in_article) ||
                     is_listed(attribute(node, "role"), surrounding_roles) ||
                     is_listed(attribute(node, "title"), "header|footer") ||
                     has_listed_part(classes, "sdfootnoteanc|sdendnoteanc|msocomtxt") ||
                     opens_with_anchor(node, "cmnt");
    return is_note_call || ((is_named || is_hidden || surrounds) && !holds_most(p, node));
}

static bool is_article(const GumboNode *node)
{
    return is_listed(tag_of(node), "article|main") || slice_is(attribute(node, "role"), "main");
}

/* The innermost article that holds most of the text, or else the whole page. */
static const GumboNode *find_article(const page *p, const GumboNode *root)
{
    const GumboNode *found = root;
    for (size_t i = p->trunk_length; i-- > 0;) {
        const GumboNode *node = p->trunk[i].node;
        /* A lone article is the text; one among others is a part of it. */
        if (node->v.element.tag == GUMBO_TAG_ARTICLE &&
            4 * p->trunk[i].weight <= 3 * p->page_weight)
            break;
        found = is_article(node) ? node : found;
    }
    return found;
}

static void end_block(page *p, const scope *s)
{
    text_style style = s->style;
    if ((double)p->link_bytes > MOST_LINK_SHARE * (double)p->block_bytes && !s->row &&
        style.kind != BLOCK_HEADING && 2 * p->block_bytes <= p->page_weight)
        style.kind = BLOCK_NAVIGATION;
    prose_style(p->out)->row = s->row;
    prose_style(p->out)->cell = s->cell;
    end_styled_block(p->out, &style);
    p->link_bytes = p->block_bytes = 0;
}

static bool is_note(const GumboNode *node)
{
    slice id = attribute(node, "id");
    if (opens_with_anchor(node, "ftnt"))
        return true;
    return (node->v.element.tag == GUMBO_TAG_LI || node->v.element.tag == GUMBO_TAG_DIV) &&
           id.n > 0 && is_digit(id.at[id.n - 1]) &&
           has_listed_part(id, "fn|ftn|edn|footnote|sdfootnote|sdendnote|cite");
}

static void enter_block(page *p, scope *s, const GumboNode *node)
{
    slice tag = tag_of(node);
    s->style.left += parse_length(property(node, "margin-left"));
    s->style.first_line = parse_length(property(node, "text-indent"));
    if (slice_is(tag, "pre")) {
        s->style.kind = BLOCK_PREFORMATTED;
        s->keeps_spaces = true;
    } else if (slice_is(tag, "blockquote")) {
        s->style.kind = BLOCK_QUOTATION;
    } else if (slice_is(tag, "tr")) {
        s->row = prose_next_number(p->out);
    } else if (is_listed(tag, "td|th")) {
        s->cell = prose_next_number(p->out);
    } else if (s->style.kind != BLOCK_QUOTATION && slice_is(tag, "li")) {
        s->style.kind = BLOCK_ITEM;
    } else if (s->style.kind != BLOCK_QUOTATION && tag.at[0] == 'h' && is_digit(tag.at[1])) {
        style_set_kind(&s->style, BLOCK_HEADING, (unsigned)(tag.at[1] - '0'));
    }
    slice word_style = attribute(node, "class");
    if (strncmp(word_style.at, "Mso", 3) == 0)
        style_set_kind_by_name(&s->style, slice_of(word_style.at + 3));
    if (is_note(node))
        prose_enter(p->out, true);
}

static void enter(page *p, scope *s, const GumboNode *node)
{
    slice tag = tag_of(node);
    s->in_link |= attribute(node, "href").n > 0;
    s->is_raised |= slice_is(tag, "sup");
    s->in_article |= is_article(node);
    s->style.monospace |= is_listed(tag, "code|tt|kbd|samp");
    if (slice_is(tag, "br"))
        prose_add(p->out, slice_of("\n"), s->style.monospace);
    if (is_listed(tag, block_tags)) {
        end_block(p, s - 1);
        enter_block(p, s, node);
    }
}

static void add_text(page *p, const scope *s, slice text)
{
    p->block_bytes += slice_trim(text).n;
    p->link_bytes += s->in_link ? slice_trim(text).n : 0;
    while (!s->keeps_spaces && text.n > 0) {
        size_t n = strcspn(text.at, "\r\n\t");
        prose_add(p->out, slice_cut(&text, n), s->style.monospace);
        if (text.n > 0 && slice_cut(&text, 1).n > 0)
            prose_add(p->out, slice_of(" "), s->style.monospace);
    }
    prose_add(p->out, text, s->style.monospace);
}

static void read_tree(page *p, const GumboNode *root)
{
    p->page_weight = weigh(root);
    find_trunk(p, root);
    html_walk w = {.root = find_article(p, root)};
    while (html_walk_next(&w)) {
        scope *outer = &p->scopes[w.depth], *s = outer + 1;
        if (w.node->type == GUMBO_NODE_TEXT || w.node->type == GUMBO_NODE_WHITESPACE)
            add_text(p, outer, slice_of(w.node->v.text.text));
        if (w.node->type != GUMBO_NODE_ELEMENT)
            continue;
        if (w.leaving) {
            if (is_listed(tag_of(w.node), block_tags))
                end_block(p, s);
            if (is_note(w.node))
                prose_leave(p->out);
        } else if (is_left_out(p, w.node, outer)) {
            w.leaving = true;
        } else {
            *s = *outer;
            enter(p, s, w.node);
        }
    }
}

hld_status read_html(prose *out, slice bytes, hld_error *err)
{
    html_tree tree;
    hld_status status = html_tree_parse(&tree, bytes, err);
    if (status == HLD_OK)
        read_tree(&(page){.out = out}, tree.root);
    html_tree_free(&tree);
    return status;
}
