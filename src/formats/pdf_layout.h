/* From words placed on pages to lines in reading order. Lengths are in points, from the top left.
 */
#ifndef HLD_FORMATS_PDF_LAYOUT_H
#define HLD_FORMATS_PDF_LAYOUT_H

#include <stdint.h>

#include "base/array.h"

/* Words that stand close together on one line. */
typedef struct {
    float left, right, top, height;
    float first_word_width, second_word_width;
    float second_word_left;     /* INFINITY if there is none. */
    uint32_t start, n, n_words; /* Within the text. */
    uint32_t page;
    uint32_t region; /* Those of one column, or of one stretch without columns, share it. */
    bool is_running_head;
} pdf_fragment;

typedef struct {
    buffer text;
    ARRAY(pdf_fragment) fragments; /* Page by page. */
    ARRAY(float) page_heights;
} pdf_pages;

static inline slice fragment_text(const pdf_pages *pages, const pdf_fragment *f)
{
    return (slice){pages->text.at + f->start, f->n};
}

static inline bool share_a_line(const pdf_fragment *a, const pdf_fragment *b)
{
    float overlap = MIN(a->top + a->height, b->top + b->height) - MAX(a->top, b->top);
    return overlap > MIN(a->height, b->height) / 2;
}

/* Drops running heads and the numbers of pages and lines, then sorts the rest by column, line and
 * place in the line. False when out of memory. */
bool arrange_pages(pdf_pages *pages);

#endif
