#include "formats/prose.h"

#include <string.h>

#include "base/error.h"
#include "formats/prose_markdown.h"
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

prose_place prose_here(prose *p)
{
    const open_block *open = prose_open_block(p);
    return (prose_place){p->n_ended, p->blocks.n, p->text.n, open->text.n, open->monospace_bytes};
}

void prose_drop_if_under(prose *p, const prose_place *since, size_t n_bytes)
{
    open_block *open = prose_open_block(p);
    bool holds_earlier_text = since->n_open_bytes > 0 && p->n_ended > since->n_ended;
    if (holds_earlier_text ||
        p->text.n + open->text.n >= since->n_bytes + since->n_open_bytes + n_bytes)
        return;
    p->blocks.n = since->n_blocks;
    p->text.n = since->n_bytes;
    open->text.n = since->n_open_bytes;
    open->monospace_bytes = since->monospace_bytes;
}

void prose_end_block(prose *p)
{
    p->n_ended++;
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
            cell_words += row ? count_words_of_any_script(prose_text(p, &blocks[end])) : 0;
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
    slice text = slice_trim(prose_text(p, block));
    return block->style.kind == BLOCK_ITEM || skip_list_mark(text, 0, true) > 0 ||
           strncmp(text.at, "\u2022", 3) == 0;
}

/* What is set in beneath a question, an item or a heading is the author's answer to it. */
static bool calls_for_answer(const prose *p, const prose_block *block)
{
    slice text = slice_trim(prose_text(p, block));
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
        else if (!is_answer && has_words(prose_text(p, block), FEWEST_QUOTATION_WORDS))
            block->style.kind = BLOCK_QUOTATION;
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
    write_markdown(out, p);
    return out->failed ? fail_memory(err) : HLD_OK;
}

void prose_free(prose *p)
{
    for (size_t i = 0; i < MAX_PROSE_LEVELS; i++)
        buffer_free(&p->levels[i].text);
    buffer_free(&p->text);
    free(p->blocks.at);
}
