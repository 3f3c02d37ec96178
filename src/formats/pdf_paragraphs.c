#include "formats/pdf_paragraphs.h"

#include <math.h>
#include <string.h>

#include "text/ascii.h"
#include "text/hyphens.h"
#include "text/markup.h"

/* In heights of the line. */
#define CELL_GAP 1.2F
#define ALIGNED 0.3F

#define PARAGRAPH_PITCH 1.22F /* Of the usual distance between lines. */
#define SAME_SIZE 0.93F
#define FEWEST_MARGIN_WORDS 4
#define STEPS_PER_POINT 4
#define N_STEPS 256

typedef struct {
    const pdf_fragment *first, *last;
    float left, right, top, height;
    float margin_left, margin_right; /* Of its region. */
    size_t n_words, n_cells;
    size_t start, n; /* Within the flow. */
    bool in_table, in_note;
} line;

typedef struct {
    const pdf_pages *pages;
    prose *out;
    ARRAY(line) lines;
    float usual_height, usual_pitch;

    buffer flow; /* The lines of the body, then those of the notes. A tab parts cells. */
    hyphen_finder hyphens;
    size_t next_break;
} typeset;

static bool starts_item(const typeset *t, const pdf_fragment *f)
{
    slice text = fragment_text(t->pages, f);
    bool is_symbol = (text.at[0] == '\xE2' && text.at[1] != '\x80' && is_blank(text.at[3])) ||
                     (text.at[0] == '*' && is_blank(text.at[1]));
    return skip_list_mark(text, 0, true) > 0 || is_symbol || strncmp(text.at, "\u2022", 3) == 0;
}

static bool starts_cell(const typeset *t, const line *l, const pdf_fragment *f)
{
    return f > l->first && f->left - f[-1].right > CELL_GAP * f->height &&
           !(f - 1 == l->first && f[-1].n_words == 1 && starts_item(t, f - 1));
}

static bool gather_lines(typeset *t)
{
    const pdf_fragment *f = t->pages->fragments.at, *end = f + t->pages->fragments.n;
    while (f < end) {
        line l = {.first = f, .left = f->left, .n_cells = 1};
        const pdf_fragment *longest = f;
        do {
            longest = f->n > longest->n ? f : longest;
            l.last = f;
            l.right = MAX(l.right, f->right);
            l.n_words += f->n_words;
            l.n_cells += starts_cell(t, &l, f);
        } while (++f < end && f->region == l.first->region && share_a_line(longest, f));
        l.top = longest->top;
        l.height = longest->height;
        if (!array_push(&t->lines, l))
            return false;
    }
    return true;
}

static bool share_a_region(const line *a, const line *b)
{
    return a->first->region == b->first->region;
}

static size_t step_of(float length)
{
    return (size_t)MIN(MAX(lroundf(length * STEPS_PER_POINT), 0), N_STEPS - 1);
}

static float commonest(const size_t counts[N_STEPS])
{
    size_t best = 0;
    for (size_t i = 1; i < N_STEPS; i++)
        best = counts[i] > counts[best] ? i : best;
    return (float)best / STEPS_PER_POINT;
}

static void measure_type(typeset *t)
{
    size_t heights[N_STEPS] = {}, pitches[N_STEPS] = {};
    for (size_t i = 0; i < t->lines.n; i++) {
        const line *l = &t->lines.at[i];
        heights[step_of(l->height)] += l->n_words;
        if (i > 0 && share_a_region(l, l - 1))
            pitches[step_of(l->top - l[-1].top)] += l[-1].n_words;
    }
    t->usual_height = commonest(heights);
    t->usual_pitch = commonest(pitches);
}

static bool starts_note(const typeset *t, const line *l)
{
    const char *text = fragment_text(t->pages, l->first).at;
    return is_digit(text[0]) || text[0] == '*' || strncmp(text, "\u2020", 3) == 0;
}

/* Small type at the foot of a column, from a line that opens with a number. l: [n] */
static void mark_notes(const typeset *t, line *l, size_t n)
{
    size_t first = n;
    for (size_t i = n; i-- > 1 && l[i].height < SAME_SIZE * t->usual_height;)
        first = starts_note(t, &l[i]) && l[i].n_cells < 3 ? i : first;
    if (first < n && l[n - 1].top > t->pages->page_heights.at[l->first->page] / 2)
        for (; first < n; first++)
            l[first].in_note = true;
}

/* Justified lines have wide gaps too, but not one above another. */
static bool cells_align(const typeset *t, const line *a, const line *b)
{
    if (a->n_cells < 2 || b->n_cells < 2 || b->top - a->top > 3 * t->usual_pitch)
        return false;
    size_t n_aligned = 0;
    for (const pdf_fragment *x = a->first, *y = b->first; x < a->last && y < b->last;) {
        n_aligned += starts_cell(t, a, x + 1) && starts_cell(t, b, y + 1) &&
                     MIN(x[1].left, y[1].left) - MAX(x->right, y->right) > CELL_GAP * a->height;
        if (x[1].left < y[1].left)
            x++;
        else
            y++;
    }
    return 2 * n_aligned >= MIN(a->n_cells, b->n_cells) - 1;
}

static bool goes_on_from_above(const typeset *t, const line *l)
{
    return is_lower(*fragment_text(t->pages, l->first).at);
}

/* That of the wrapped prose, since a heading, a letterhead or a table may stand out beyond it.
 * l: [n] */
static float find_left_margin(const typeset *t, const line *l, size_t n)
{
    float of_prose = INFINITY, of_all = INFINITY;
    for (size_t i = 0; i < n; i++) {
        if (l[i].n_words < FEWEST_MARGIN_WORDS)
            continue;
        bool wraps =
            goes_on_from_above(t, &l[i]) || (i + 1 < n && goes_on_from_above(t, &l[i + 1]));
        of_prose = wraps && !l[i].in_table ? MIN(of_prose, l[i].left) : of_prose;
        of_all = MIN(of_all, l[i].left);
    }
    return isinf(of_prose) ? of_all : of_prose;
}

/* l: [n], the lines of one region */
static void survey_region(const typeset *t, line *l, size_t n)
{
    mark_notes(t, l, n);
    float right = 0;
    for (size_t i = 0; i < n; i++) {
        right = MAX(right, l[i].right);
        if (i > 0 && !l[i].in_note && cells_align(t, &l[i - 1], &l[i]))
            l[i - 1].in_table = l[i].in_table = true;
    }
    float left = find_left_margin(t, l, n);
    for (size_t i = 0; i < n; i++) {
        l[i].margin_left = MIN(left, l[i].left);
        l[i].margin_right = right;
    }
}

static void write_line(typeset *t, line *l)
{
    l->start = t->flow.n;
    for (const pdf_fragment *f = l->first; f <= l->last; f++) {
        slice text = fragment_text(t->pages, f);
        if (f > l->first)
            buffer_putc(&t->flow, l->in_table && starts_cell(t, l, f) ? '\t' : ' ');
        buffer_add(&t->flow, text.at, text.n);
    }
    l->n = t->flow.n - l->start;
    buffer_putc(&t->flow, '\n');
}

static void write_lines(typeset *t, bool notes)
{
    for (size_t i = 0; i < t->lines.n; i++)
        if (t->lines.at[i].in_note == notes)
            write_line(t, &t->lines.at[i]);
}

static slice line_text(const typeset *t, const line *l)
{
    return (slice){t->flow.at + l->start, l->n};
}

/* The hyphen at the end of a line, if a word is broken there. Lines come in the flow's order. */
static const word_break *break_after(typeset *t, const line *l)
{
    const word_break *breaks = t->hyphens.breaks.at;
    size_t n = t->hyphens.breaks.n, end = l->start + l->n;
    while (t->next_break < n && breaks[t->next_break].after_hyphen < end)
        t->next_break++;
    return t->next_break < n && breaks[t->next_break].after_hyphen == end ? &breaks[t->next_break]
                                                                          : nullptr;
}

/* `opening` is the first line of the paragraph that `before` is in. */
static bool starts_paragraph(const typeset *t, const line *opening, const line *before,
                             const line *l)
{
    float height = MAX(l->height, before->height);
    if (l->in_note)
        return starts_note(t, l);
    if (l->in_table || MIN(l->height, before->height) < SAME_SIZE * height)
        return true;
    if (share_a_region(before, l) && l->top - before->top > PARAGRAPH_PITCH * t->usual_pitch)
        return true;
    slice text = line_text(t, before);
    bool ends_sentence =
        !is_alphanumeric(text.at[text.n - 1]) && !strchr(",-", text.at[text.n - 1]);
    bool goes_on = goes_on_from_above(t, l);
    float indent = before->left - before->margin_left, shift = l->left - l->margin_left - indent;
    /* The next word would have fitted, even in a block that is set in from both sides. */
    float room = before->margin_right - before->right - (before == opening ? 0 : indent);
    if (room > l->first->first_word_width + height && (ends_sentence || !goes_on))
        return before != opening || room - indent > l->first->first_word_width + height ||
               fabsf(shift) > ALIGNED * height || ends_sentence;
    if (ends_sentence && starts_item(t, l->first))
        return true;
    return ends_sentence && !goes_on && before != opening && fabsf(shift) > ALIGNED * height;
}

static void add_row(typeset *t, const line *l)
{
    *prose_style(t->out) = (block_style){.row = prose_next_number(t->out)};
    for (slice rest = line_text(t, l); rest.n > 0; prose_end_block(t->out)) {
        prose_style(t->out)->cell = prose_next_number(t->out);
        prose_add(t->out, slice_take(&rest, '\t'), false);
    }
}

/* A doubtful break stays as it is, for the model's vocabulary to settle. */
static void add_line(typeset *t, const line *l, const word_break *b)
{
    slice text = line_text(t, l);
    text.n -= b && b->kind == BREAK_IN_WORD ? b->after_hyphen - b->hyphen : 0;
    prose_add(t->out, text, false);
    /* Lines break after a dash, and after the hyphen of "20-year", with no space. */
    const char *end = text.at + text.n;
    size_t n_dash = end[-1] == '-' ? 1 : text.n > 3 && !memcmp(end - 3, "\u2014", 3) ? 3 : 0;
    if (b && b->kind == BREAK_UNKNOWN)
        prose_add(t->out, slice_of("\n"), false);
    else if (b ? b->kind == BREAK_SUSPENDED
               : n_dash == 0 || text.n == n_dash || *(end - n_dash - 1) == ' ')
        prose_add(t->out, slice_of(" "), false);
}

static void add_lines(typeset *t, bool notes)
{
    const line *opening = nullptr, *before = nullptr;
    bool mid_word = false;
    for (size_t i = 0; i < t->lines.n; i++) {
        const line *l = &t->lines.at[i];
        if (l->in_note != notes)
            continue;
        block_style *style = prose_style(t->out);
        float indent = l->left - l->margin_left;
        if (!before || before->in_table || l->in_table ||
            (!mid_word && starts_paragraph(t, opening, before, l))) {
            prose_end_block(t->out);
            *style = (block_style){.note = notes ? prose_next_number(t->out) : 0};
            opening = l;
        } else if (before == opening) {
            /* Centred lines are set in too, but each by another amount. */
            float first_indent = opening->left - opening->margin_left;
            style->indent = first_indent - indent > -ALIGNED * l->height ? indent : 0;
        } else if (fabs(indent - style->indent) > ALIGNED * l->height) {
            style->indent = 0;
        }
        const word_break *b = break_after(t, l);
        if (l->in_table)
            add_row(t, l);
        else
            add_line(t, l, b);
        mid_word = b != nullptr;
        before = l;
    }
    prose_end_block(t->out);
}

static bool add_all(typeset *t)
{
    if (!gather_lines(t))
        return false;
    measure_type(t);
    for (size_t first = 0, end = 0; first < t->lines.n; first = end) {
        while (end < t->lines.n && share_a_region(&t->lines.at[first], &t->lines.at[end]))
            end++;
        survey_region(t, t->lines.at + first, end - first);
    }
    write_lines(t, false);
    write_lines(t, true);
    if (t->flow.failed || !find_word_breaks(&t->hyphens, buffer_slice(&t->flow)))
        return false;
    add_lines(t, false);
    add_lines(t, true);
    return true;
}

bool add_pdf_paragraphs(prose *out, const pdf_pages *pages)
{
    typeset t = {.pages = pages, .out = out};
    bool ok = pages->fragments.n == 0 || add_all(&t);
    free(t.lines.at);
    buffer_free(&t.flow);
    hyphen_finder_free(&t.hyphens);
    return ok;
}
