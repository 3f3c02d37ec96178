/* Web pages: the article, without what surrounds it. Nothing that holds most of the page's text is
 * ever dropped, whatever it is called. */
#include "base/error.h"
#include "formats/html_tree.h"
#include "formats/readers.h"

/* A block with more than this share of its text in links is a menu. */
#define MOST_LINK_SHARE 0.75

enum {
    BLOCK = 1,
    NEVER_PROSE = 2,
    SURROUNDING = 4,
    MONOSPACE = 8,
    ARTICLE = 16,
    PLAIN_ID = 32 /* Its id says what it is for, where a heading's repeats the heading. */
};

// clang-format off
#define TAG(name) [GUMBO_TAG_##name]
static const unsigned char traits[GUMBO_TAG_LAST] = {
    TAG(P) = BLOCK, TAG(LI) = BLOCK, TAG(H1) = BLOCK, TAG(H2) = BLOCK, TAG(H3) = BLOCK,
    TAG(H4) = BLOCK, TAG(H5) = BLOCK, TAG(H6) = BLOCK, TAG(TD) = BLOCK, TAG(TH) = BLOCK,
    TAG(TR) = BLOCK, TAG(OL) = BLOCK, TAG(DL) = BLOCK, TAG(DT) = BLOCK, TAG(DD) = BLOCK,
    TAG(PRE) = BLOCK, TAG(BLOCKQUOTE) = BLOCK, TAG(SECTION) = BLOCK, TAG(HEADER) = BLOCK,
    TAG(FIGURE) = BLOCK, TAG(FIGCAPTION) = BLOCK, TAG(CAPTION) = BLOCK, TAG(ADDRESS) = BLOCK,
    TAG(HR) = BLOCK, TAG(BODY) = BLOCK, TAG(CENTER) = BLOCK, TAG(DETAILS) = BLOCK,
    TAG(SUMMARY) = BLOCK, TAG(ARTICLE) = BLOCK | ARTICLE, TAG(MAIN) = BLOCK | ARTICLE,
    TAG(DIV) = BLOCK | PLAIN_ID, TAG(TABLE) = BLOCK | PLAIN_ID, TAG(UL) = BLOCK | PLAIN_ID,
    TAG(FOOTER) = BLOCK | SURROUNDING, TAG(ASIDE) = BLOCK | SURROUNDING,
    TAG(NAV) = BLOCK | SURROUNDING, TAG(FORM) = BLOCK | SURROUNDING, TAG(CODE) = MONOSPACE,
    TAG(TT) = MONOSPACE, TAG(KBD) = MONOSPACE, TAG(SAMP) = MONOSPACE, TAG(HEAD) = NEVER_PROSE,
    TAG(NOSCRIPT) = NEVER_PROSE, TAG(OBJECT) = NEVER_PROSE, TAG(CANVAS) = NEVER_PROSE,
    TAG(VIDEO) = NEVER_PROSE, TAG(AUDIO) = NEVER_PROSE, TAG(BUTTON) = NEVER_PROSE,
    TAG(RT) = NEVER_PROSE, TAG(RP) = NEVER_PROSE, TAG(DEL) = NEVER_PROSE,
    TAG(DATALIST) = NEVER_PROSE, TAG(MENU) = SURROUNDING, TAG(TEXTAREA) = SURROUNDING,
};
// clang-format on

/* What an element hands down to its contents. */
typedef struct {
    const html_node *element;
    text_style style;
    uint32_t row, cell;
    bool in_link, in_article, is_raised, keeps_spaces;
} scope;

typedef struct {
    prose *out;
    const html_tree *tree;
    uint32_t *weights; /* For each node, the bytes of its text outside links. */
    size_t link_bytes, block_bytes;
    scope scopes[MAX_HTML_DEPTH + 1];
} page;

static slice text_of(const page *p, const html_node *node)
{
    return (slice){p->tree->text.at + node->start, node->n};
}

static const html_node *after(const page *p, const html_node *node)
{
    return p->tree->nodes.at + node->end;
}

static size_t weight_of(const page *p, const html_node *node)
{
    return p->weights[node - p->tree->nodes.at];
}

static void weigh_nodes(page *p)
{
    for (size_t i = p->tree->nodes.n; i-- > 0;) {
        const html_node *node = &p->tree->nodes.at[i];
        p->weights[i] = (uint32_t)slice_trim(text_of(p, node)).n;
        if (node->marks && !(node->marks->flags & MARK_LINK) && !(traits[node->tag] & NEVER_PROSE))
            for (const html_node *child = node + 1; child < after(p, node); child = after(p, child))
                p->weights[i] += (uint32_t)weight_of(p, child);
    }
}

static bool holds_most(const page *p, const html_node *node)
{
    return 2 * weight_of(p, node) > p->weights[0];
}

/* Whether it is a <div> whose first element's first element has the mark. */
static bool opens_with(const page *p, const html_node *node, unsigned mark)
{
    return node->tag == GUMBO_TAG_DIV && after(p, node) > node + 1 &&
           after(p, node + 1) > node + 2 && node[2].marks && (node[2].marks->flags & mark);
}

static bool is_left_out(const page *p, const html_node *node, const scope *outer)
{
    unsigned flags = node->marks->flags, tag = traits[node->tag];
    bool is_named = (flags & MARK_SURROUNDING_CLASS) ||
                    ((flags & MARK_SURROUNDING_ID) && (tag & PLAIN_ID) && !(flags & MARK_SECTION));
    bool is_note_call = node->tag == GUMBO_TAG_SUP && !outer->is_raised && weight_of(p, node) == 0;
    bool surrounds = (is_named && !outer->keeps_spaces) || (flags & MARK_SURROUNDS) ||
                     (tag & SURROUNDING) || (node->tag == GUMBO_TAG_HEADER && !outer->in_article) ||
                     opens_with(p, node, MARK_COMMENT_ANCHOR);
    return (tag & NEVER_PROSE) || is_note_call ||
           (surrounds && (outer->in_link || !holds_most(p, node)));
}

static bool is_article(const html_node *node)
{
    return (traits[node->tag] & ARTICLE) || (node->marks->flags & MARK_MAIN);
}

/* The innermost article that holds most of the text, or else the whole page. */
static const html_node *find_article(const page *p)
{
    const html_node *found = p->tree->nodes.at;
    for (const html_node *node = found, *end = after(p, found); node < end;) {
        if (!node->marks || !holds_most(p, node)) {
            node = after(p, node);
            continue;
        }
        /* A lone article is the text; one among others is a part of it. */
        if (node->tag == GUMBO_TAG_ARTICLE && 4 * weight_of(p, node) <= 3 * (size_t)p->weights[0])
            break;
        found = is_article(node) ? node : found;
        end = after(p, node++);
    }
    return found;
}

static void end_block(page *p, const scope *s)
{
    text_style style = s->style;
    if ((double)p->link_bytes > MOST_LINK_SHARE * (double)p->block_bytes && !s->row &&
        style.kind != BLOCK_HEADING && 2 * p->block_bytes <= p->weights[0])
        style.kind = BLOCK_NAVIGATION;
    prose_style(p->out)->row = s->row;
    prose_style(p->out)->cell = s->cell;
    end_styled_block(p->out, &style);
    p->link_bytes = p->block_bytes = 0;
}

static bool is_note(const page *p, const html_node *node)
{
    return opens_with(p, node, MARK_NOTE_ANCHOR) ||
           ((node->tag == GUMBO_TAG_LI || node->tag == GUMBO_TAG_DIV) &&
            (node->marks->flags & MARK_NOTE));
}

static void enter_block(page *p, scope *s)
{
    GumboTag tag = s->element->tag;
    const text_style *own = &s->element->marks->style;
    s->style.left += own->left;
    s->style.first_line = own->first_line;
    if (tag == GUMBO_TAG_PRE) {
        s->style.kind = BLOCK_PREFORMATTED;
        s->keeps_spaces = true;
    } else if (tag == GUMBO_TAG_BLOCKQUOTE) {
        s->style.kind = BLOCK_QUOTATION;
    } else if (tag == GUMBO_TAG_TR) {
        s->row = prose_next_number(p->out);
    } else if (tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH) {
        s->cell = prose_next_number(p->out);
    } else if (s->style.kind != BLOCK_QUOTATION && tag == GUMBO_TAG_LI) {
        s->style.kind = BLOCK_ITEM;
    } else if (s->style.kind != BLOCK_QUOTATION && tag >= GUMBO_TAG_H1 && tag <= GUMBO_TAG_H6) {
        style_set_kind(&s->style, BLOCK_HEADING, tag - GUMBO_TAG_H1 + 1);
    }
    if (own->sets & SETS_KIND)
        style_set_kind(&s->style, own->kind, own->level);
    if (is_note(p, s->element))
        prose_enter(p->out, true);
}

/* `s` follows the scope of the element's parent. */
static void enter(page *p, scope *s, const html_node *element)
{
    *s = s[-1];
    s->element = element;
    s->in_link |= (element->marks->flags & MARK_LINK) != 0;
    s->is_raised |= element->tag == GUMBO_TAG_SUP;
    s->in_article |= is_article(element);
    s->style.monospace |= (traits[element->tag] & MONOSPACE) != 0;
    if (element->tag == GUMBO_TAG_BR)
        prose_add(p->out, slice_of("\n"), s->style.monospace);
    if (traits[element->tag] & BLOCK) {
        end_block(p, s - 1);
        enter_block(p, s);
    }
}

static void leave(page *p, const scope *s)
{
    if (traits[s->element->tag] & BLOCK)
        end_block(p, s);
    if (is_note(p, s->element))
        prose_leave(p->out);
}

static void add_text(page *p, const scope *s, slice text)
{
    p->block_bytes += slice_trim(text).n;
    p->link_bytes += s->in_link ? slice_trim(text).n : 0;
    (s->keeps_spaces ? prose_add : prose_add_flowing)(p->out, text, s->style.monospace);
}

static void read_article(page *p, const html_node *article)
{
    scope *s = p->scopes;
    for (const html_node *node = article; node < after(p, article);) {
        bool is_entered = node->marks && !is_left_out(p, node, s);
        if (is_entered)
            enter(p, ++s, node);
        else if (!node->marks)
            add_text(p, s, text_of(p, node));
        node = is_entered ? node + 1 : after(p, node);
        while (s > p->scopes && after(p, s->element) == node)
            leave(p, s--);
    }
}

hld_status read_html(prose *out, slice bytes, hld_error *err)
{
    html_tree tree;
    page p = {.out = out, .tree = &tree};
    hld_status status = html_tree_parse(&tree, bytes, err);
    if (status == HLD_OK && !(p.weights = calloc(tree.nodes.n, sizeof *p.weights)))
        status = fail_memory(err);
    if (status == HLD_OK) {
        buffer_room(&out->text, tree.text.n + tree.nodes.n);
        weigh_nodes(&p);
        read_article(&p, find_article(&p));
    }
    free(p.weights);
    html_tree_free(&tree);
    return status;
}
