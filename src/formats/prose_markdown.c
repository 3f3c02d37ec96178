#include "formats/prose_markdown.h"

#include "text/ascii.h"

#define STRETCH 32 /* Bytes. */
#define DEEPEST_HEADING 5u

/* Whether the byte is white space other than a lone space. It looks at the next one too. */
static bool is_gap(const char *at)
{
    bool follows = is_blank(at[1]);
    return is_blank(at[0]) && (at[0] != ' ' || follows);
}

/* Tests a stretch at a time without branches, which compilers turn into vector code. */
static size_t find_gap(slice text, size_t position)
{
    for (; position + STRETCH <= text.n; position += STRETCH) {
        unsigned char n_gaps = 0;
        for (size_t i = 0; i < STRETCH; i++)
            n_gaps += is_gap(text.at + position + i);
        if (n_gaps > 0)
            break;
    }
    while (position < text.n && !is_gap(text.at + position))
        position++;
    return position;
}

/* With each run of white space as one space, or as the tab or line break that it holds. */
static void write_words(buffer *out, slice text, const char *line_break, const char *tab)
{
    text = slice_trim(text);
    for (size_t start = 0, end = 0; start < text.n; start = end) {
        end = find_gap(text, start);
        buffer_add(out, text.at + start, end - start);
        const char *gap = "";
        for (; end < text.n && is_blank(text.at[end]); end++)
            if (gap != line_break)
                gap = text.at[end] == '\n'   ? line_break
                      : text.at[end] == '\t' ? tab
                      : *gap                 ? gap
                                             : " ";
        buffer_puts(out, gap);
    }
}

/* Each of these writes the blocks that belong with `first`, and returns the next. */
static const prose_block *write_row(buffer *out, const prose *p, const prose_block *first)
{
    const prose_block *block = first, *end = p->blocks.at + p->blocks.n;
    for (; block < end && (block->style.row == first->style.row || block->style.note); block++) {
        if (block->style.note)
            continue;
        buffer_puts(out, block == first || block->style.cell != block[-1].style.cell ? "| " : "");
        write_words(out, prose_text(p, block), " ", " ");
        buffer_putc(out, ' ');
    }
    buffer_putc(out, '|');
    return block;
}

static const prose_block *write_code(buffer *out, const prose *p, const prose_block *first)
{
    const prose_block *block = first, *end = p->blocks.at + p->blocks.n;
    while (block < end && block->style.kind == BLOCK_PREFORMATTED && !block->style.row &&
           !block->style.note)
        block++;
    slice code = {p->text.at + first->start, block[-1].start + block[-1].n - first->start};
    while (is_blank(code.at[code.n - 1]))
        code.n--;
    size_t n_marks = 3; /* More than any run within the code. */
    for (size_t i = 0, run = 0; i < code.n; i++) {
        run = code.at[i] == '`' ? run + 1 : 0;
        n_marks = MAX(n_marks, run + 1);
    }
    for (size_t i = 0; i < n_marks; i++)
        buffer_putc(out, '`');
    buffer_printf(out, "\n%.*s\n", (int)code.n, code.at);
    for (size_t i = 0; i < n_marks; i++)
        buffer_putc(out, '`');
    return block;
}

static const prose_block *write_paragraph(buffer *out, const prose *p, const prose_block *block)
{
    block_kind kind = block->style.kind;
    if (kind == BLOCK_HEADING)
        buffer_printf(out, "%.*s ", (int)MIN(block->style.level, DEEPEST_HEADING) + 1, "######");
    if (kind == BLOCK_QUOTATION)
        buffer_puts(out, "> ");
    write_words(out, prose_text(p, block), kind == BLOCK_QUOTATION ? "\n> " : "\n", "\t");
    return block + 1;
}

static void write_body(buffer *out, const prose *p)
{
    const block_style *before = nullptr;
    for (size_t i = 0; i < p->blocks.n;) {
        const prose_block *block = &p->blocks.at[i];
        const block_style *style = &block->style;
        if (style->note) {
            i++;
            continue;
        }
        if (before) {
            bool close = before->row ? style->row != 0
                                     : !style->row && before->kind == BLOCK_ITEM &&
                                           style->kind == BLOCK_ITEM;
            buffer_puts(out, close ? "\n" : "\n\n");
        }
        block = style->row                          ? write_row(out, p, block)
                : style->kind == BLOCK_PREFORMATTED ? write_code(out, p, block)
                                                    : write_paragraph(out, p, block);
        i = (size_t)(block - p->blocks.at);
        before = style;
    }
}

static void write_notes(buffer *out, const prose *p)
{
    size_t n_notes = 0;
    for (size_t i = 0, before = 0; i < p->blocks.n; i++) {
        const prose_block *block = &p->blocks.at[i];
        if (!block->style.note)
            continue;
        if (block->style.note != before)
            buffer_printf(out, "\n\n[^%zu]:", ++n_notes);
        buffer_putc(out, ' ');
        write_words(out, prose_text(p, block), " ", " ");
        before = block->style.note;
    }
}

void write_markdown(buffer *out, const prose *p)
{
    buffer_room(out, p->text.n + 2 * p->blocks.n);
    write_body(out, p);
    write_notes(out, p);
    if (p->blocks.n > 0)
        buffer_putc(out, '\n');
}
