#include "formats/prose.h"

#include <string.h>

#include "base/error.h"
#include "text/ascii.h"
#include "text/markup.h"
#include "text/words.h"

/* A block quotation without a style of its own: set in from the body, and longer than a caption. */
#define QUOTATION_INDENT 24.0 /* Points. */
#define FEWEST_QUOTATION_WORDS 20
#define INDENT_STEP 4.0
#define N_INDENT_STEPS 128

/* A cell, an entry or a line of Courier this long holds the author's prose. */
#define FEWEST_PROSE_WORDS 40

#define MOST_SYMBOLS_IN_PROSE 0.02
#define STRETCH 32 /* Bytes. */
#define DEEPEST_HEADING 5u
#define MAX_BLOCKS ((size_t)2 << 20)

void prose_add(prose *p, slice text, bool monospace)
{
    open_block *open = prose_open_block(p);
    if (open->text.n <= HLD_MAX_TEXT_BYTES)
        buffer_add(&open->text, text.at, text.n);
    open->monospace_bytes += monospace ? text.n : 0;
}

void prose_add_flowing(prose *p, slice text, bool monospace)
{
    buffer *open = &prose_open_block(p)->text;
    size_t start = open->n;
    prose_add(p, text, monospace);
    char *added = open->at;
    for (size_t i = start, end = open->n; i < end; i++)
        added[i] =
            (char)(added[i] == '\n' || added[i] == '\r' || added[i] == '\t' ? ' ' : added[i]);
}

static bool is_over_limit(const prose *p)
{
    return p->text.n > HLD_MAX_TEXT_BYTES || p->blocks.n > MAX_BLOCKS;
}

static bool has_ink(slice text)
{
    for (size_t i = 0; i < text.n; i++) {
        if (text.at[i] == '\xC2' && i + 1 < text.n && text.at[i + 1] == '\xA0')
            i++;
        else if (!is_blank(text.at[i]))
            return true;
    }
    return false;
}

static bool reads_like_prose(slice text)
{
    static const bool is_symbol[256] = {['{'] = true, ['}'] = true, ['('] = true,
                                        [')'] = true, ['='] = true, [';'] = true,
                                        ['<'] = true, ['>'] = true, ['\\'] = true};
    size_t symbols = 0;
    for (size_t i = 0; i < text.n; i++)
        symbols += is_symbol[(unsigned char)text.at[i]];
    return (double)symbols < MOST_SYMBOLS_IN_PROSE * (double)text.n;
}

/* Counts no further than it must. */
static bool has_words(slice text, size_t n)
{
    size_t n_opening = MIN(text.n, 10 * n);
    return count_rough_words((slice){text.at, n_opening}) >= n ||
           count_words_of_any_script(text) >= n;
}

static bool is_long_prose(slice text)
{
    return has_words(text, FEWEST_PROSE_WORDS) && !memchr(text.at, '\n', text.n) &&
           reads_like_prose(text);
}

void prose_end_block(prose *p)
{
    open_block *open = prose_open_block(p);
    slice text = buffer_slice(&open->text);
    prose_block block = {open->style, p->text.n, text.n};
    if (block.style.kind == BLOCK_CONTENTS)
        block.style.kind =
            !has_words(text, FEWEST_PROSE_WORDS) ? BLOCK_NAVIGATION : BLOCK_PARAGRAPH;
    if (block.style.kind == BLOCK_PARAGRAPH && open->monospace_bytes >= slice_trim(text).n &&
        !is_long_prose(text))
        block.style.kind = BLOCK_PREFORMATTED;
    if (has_ink(text) && block.style.kind != BLOCK_NAVIGATION && !is_over_limit(p)) {
        buffer_add(&p->text, text.at, text.n);
        buffer_putc(&p->text, '\n');
        p->text.failed |= !array_push(&p->blocks, block);
    }
    p->text.failed |= open->text.failed;
    open->text.n = open->monospace_bytes = 0;
}

void prose_enter(prose *p, bool is_note)
{
    uint32_t note = is_note ? prose_next_number(p) : prose_style(p)->note;
    p->depth++;
    *prose_style(p) = (block_style){.note = note};
}

void prose_leave(prose *p)
{
    prose_end_block(p);
    p->depth -= p->depth > 0;
}

static slice text_of(const prose *p, const prose_block *block)
{
    return (slice){p->text.at + block->start, block->n};
}

/* Turns the rows that hold running prose into paragraphs. */
static void unpack_layout_tables(prose *p)
{
    prose_block *blocks = p->blocks.at;
    for (size_t first = 0, end; first < p->blocks.n; first = end) {
        size_t cell_words = 0, most = 0;
        uint32_t row = blocks[first].style.row;
        for (end = first; end < p->blocks.n && blocks[end].style.row == row; end++) {
            if (end > first && blocks[end].style.cell != blocks[end - 1].style.cell)
                cell_words = 0;
            cell_words += row ? count_words_of_any_script(text_of(p, &blocks[end])) : 0;
            most = MAX(most, cell_words);
        }
        for (size_t i = first; most >= FEWEST_PROSE_WORDS && i < end; i++)
            blocks[i].style.row = 0;
    }
}

/* An essay may be typed in Courier, or imported from a text file as preformatted. */
static void recognise_typescript(prose *p)
{
    prose_block *blocks = p->blocks.at;
    size_t preformatted = 0;
    for (size_t i = 0; i < p->blocks.n; i++)
        preformatted += blocks[i].style.kind == BLOCK_PREFORMATTED ? blocks[i].n : 0;
    for (size_t first = 0; 2 * preformatted > p->text.n && first < p->blocks.n; first++) {
        size_t end = first;
        while (end < p->blocks.n && blocks[end].style.kind == BLOCK_PREFORMATTED)
            end++;
        if (end == first)
            continue;
        size_t start = blocks[first].start, stop = blocks[end - 1].start + blocks[end - 1].n;
        bool is_prose = reads_like_prose((slice){p->text.at + start, stop - start});
        for (; is_prose && first < end; first++)
            blocks[first].style.kind = BLOCK_PARAGRAPH;
        first = end;
    }
}

static bool is_body(const prose_block *block)
{
    return block->style.kind == BLOCK_PARAGRAPH && !block->style.row && !block->style.note;
}

static bool is_item(const prose *p, const prose_block *block)
{
    slice text = slice_trim(text_of(p, block));
    return block->style.kind == BLOCK_ITEM || skip_list_mark(text, 0, true) > 0 ||
           strncmp(text.at, "\u2022", 3) == 0;
}

/* What is set in beneath a question, an item or a heading is the author's answer to it. */
static bool calls_for_answer(const prose *p, const prose_block *block)
{
    slice text = slice_trim(text_of(p, block));
    char last = text.at[text.n - 1];
    return block->style.kind == BLOCK_HEADING || last == '?' || (last != ':' && is_item(p, block));
}

/* Indents count from the median one, so an essay that is set in throughout is no quotation. */
static void recognise_quotations(prose *p)
{
    size_t bytes[N_INDENT_STEPS] = {}, total = 0, median = 0;
    for (size_t i = 0; i < p->blocks.n; i++) {
        const prose_block *block = &p->blocks.at[i];
        double step = MIN(MAX(block->style.indent / INDENT_STEP, 0), N_INDENT_STEPS - 1);
        bytes[(size_t)step] += is_body(block) ? block->n : 0;
        total += is_body(block) ? block->n : 0;
    }
    for (size_t below = bytes[0]; 2 * below < total;)
        below += bytes[++median];
    bool is_answer = false;
    for (size_t i = 0; i < p->blocks.n; i++) {
        prose_block *block = &p->blocks.at[i];
        if (block->style.note)
            continue;
        if (!is_body(block) || is_item(p, block) ||
            block->style.indent < (double)median * INDENT_STEP + QUOTATION_INDENT)
            is_answer = calls_for_answer(p, block);
        else if (!is_answer && has_words(text_of(p, block), FEWEST_QUOTATION_WORDS))
            block->style.kind = BLOCK_QUOTATION;
    }
}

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
        write_words(out, text_of(p, block), " ", " ");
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
    write_words(out, text_of(p, block), kind == BLOCK_QUOTATION ? "\n> " : "\n", "\t");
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
        write_words(out, text_of(p, block), " ", " ");
        before = block->style.note;
    }
}

hld_status prose_write(buffer *out, prose *p, hld_error *err)
{
    while (p->depth > 0)
        prose_leave(p);
    prose_end_block(p);
    if (is_over_limit(p))
        return fail(err, HLD_ERR_INPUT,
                    "over the limit of %zu MiB or %zu paragraphs for one text; split it",
                    HLD_MAX_TEXT_BYTES >> 20, MAX_BLOCKS);
    /* The rules of the text layer look a few bytes past what they are given. */
    buffer_add(&p->text, (char[16]){0}, 16);
    if (p->text.failed)
        return fail_memory(err);
    unpack_layout_tables(p);
    recognise_typescript(p);
    recognise_quotations(p);
    write_body(out, p);
    write_notes(out, p);
    if (p->blocks.n > 0)
        buffer_putc(out, '\n');
    return out->failed ? fail_memory(err) : HLD_OK;
}

void prose_free(prose *p)
{
    for (size_t i = 0; i < MAX_PROSE_LEVELS; i++)
        buffer_free(&p->levels[i].text);
    buffer_free(&p->text);
    free(p->blocks.at);
}
