/* Gathers a document's paragraphs, and tells running prose from quotations, code and tables. Every
 * reader of documents ends here, so that all formats are judged alike. */
#ifndef HLD_FORMATS_PROSE_H
#define HLD_FORMATS_PROSE_H

#include <stdint.h>

#include "base/array.h"
#include "hld.h"

#define MAX_PROSE_LEVELS 8

typedef enum {
    BLOCK_PARAGRAPH,
    BLOCK_HEADING,
    BLOCK_ITEM,
    BLOCK_QUOTATION,
    BLOCK_PREFORMATTED, /* Code, unless the whole document is prose that is set this way. */
    BLOCK_CONTENTS,  /* Not written, unless it is too long for an entry of a table of contents. */
    BLOCK_NAVIGATION /* Not written at all. */
} block_kind;

typedef struct {
    block_kind kind;
    unsigned level;     /* Of a heading, from 1; 0 for a title. */
    double indent;      /* Points from the margin to the leftmost line. */
    uint32_t row, cell; /* Numbers that tell one from the next; 0 outside tables. */
    uint32_t note;      /* The same for footnotes and endnotes. */
} block_style;

typedef struct {
    block_style style;
    size_t start, n; /* Within the text. */
} prose_block;

typedef struct {
    block_style style; /* Counts when the block ends. */
    buffer text;
    size_t monospace_bytes;
} open_block;

/* A zeroed one is ready. */
typedef struct {
    open_block levels[MAX_PROSE_LEVELS];
    size_t depth; /* May pass the last level, which then serves for the deeper ones. */
    uint32_t last_number;
    size_t n_ended; /* Blocks, with the blank ones. */
    buffer text;
    ARRAY(prose_block) blocks;
} prose;

static inline open_block *prose_open_block(prose *p)
{
    return &p->levels[MIN(p->depth, MAX_PROSE_LEVELS - 1)];
}

static inline block_style *prose_style(prose *p)
{
    return &prose_open_block(p)->style;
}

static inline slice prose_text(const prose *p, const prose_block *block)
{
    return (slice){p->text.at + block->start, block->n};
}

/* For a new row, cell or note. */
static inline uint32_t prose_next_number(prose *p)
{
    return ++p->last_number;
}

/* Valid UTF-8, in which "\n" breaks a line. */
void prose_add(prose *p, slice text, bool monospace);

/* The same for text in markup, where a line break or a tab is only a space. */
void prose_add_flowing(prose *p, slice text, bool monospace);

/* The style stays as it is for the next block. */
void prose_end_block(prose *p);

typedef struct {
    size_t n_ended, n_blocks, n_bytes, n_open_bytes, monospace_bytes;
} prose_place;

prose_place prose_here(prose *p);

/* Takes back what was added since a place at this depth, if it is under `n_bytes`. */
void prose_drop_if_under(prose *p, const prose_place *since, size_t n_bytes);

/* Between these, a note or a text box interrupts the open block. */
void prose_enter(prose *p, bool is_note);
void prose_leave(prose *p);

/* Appends the text, with the notes at its end. */
hld_status prose_write(buffer *out, prose *p, hld_error *err);

void prose_free(prose *p);

#endif
