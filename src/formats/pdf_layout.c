#include "formats/pdf_layout.h"

#include <math.h>
#include <string.h>

#include "text/ascii.h"
#include "text/words.h"

/* A running head is among the outermost lines, in a margin of this share of the page. */
#define MARGIN_SHARE 0.16F
#define MOST_HEAD_LINES 3
#define SAME_PLACE 3.0F

/* A manuscript numbers every line, or every few. */
#define FEWEST_LINE_NUMBERS 3
#define LONGEST_NUMBERING_STEP 10
#define MOST_NUMBER_DIGITS 6

/* Columns are told from tables, and from wide gaps in one line, by their lines of prose. */
#define FEWEST_PROSE_WORDS 4
#define FEWEST_COLUMN_LINES 3
#define MOST_GUTTERS_TRIED 48
#define MOST_REGIONS_CUT 32

static int by_top(const void *a, const void *b)
{
    const pdf_fragment *x = a, *y = b;
    float middle_x = x->top + x->height / 2, middle_y = y->top + y->height / 2;
    return middle_x != middle_y ? (middle_x > middle_y ? 1 : -1) : x->start > y->start ? 1 : -1;
}

static int by_left(const void *a, const void *b)
{
    const pdf_fragment *x = a, *y = b;
    return x->left != y->left ? (x->left > y->left ? 1 : -1) : x->start > y->start ? 1 : -1;
}

static int by_region(const void *a, const void *b)
{
    const pdf_fragment *x = a, *y = b;
    return x->region != y->region ? (x->region > y->region ? 1 : -1) : by_top(a, b);
}

static size_t page_end(const pdf_pages *pages, size_t first)
{
    size_t end = first;
    while (end < pages->fragments.n &&
           pages->fragments.at[end].page == pages->fragments.at[first].page)
        end++;
    return end;
}

/* "7", "- 7 -", "vii" or "Page 7 of 12". */
static bool is_page_number(slice text)
{
    for (slice word; (word = take_word(&text)).n > 0;) {
        size_t n_digits = 0, n_numerals = 0;
        for (size_t i = 0; i < word.n; i++) {
            n_digits += is_digit(word.at[i]) || word.at[i] == '/';
            n_numerals += word.at[i] == 'i' || word.at[i] == 'v' || word.at[i] == 'x';
        }
        if (n_digits < word.n && n_numerals < word.n && !is_listed(word, "page|p.|of|-|\u2013"))
            return false;
    }
    return true;
}

/* The same for a head on any page, whatever its number. */
static uint64_t hash_head(const pdf_pages *pages, const pdf_fragment *f, int step)
{
    uint64_t hash = (uint64_t)(lroundf(f->top / SAME_PLACE) + step);
    slice text = fragment_text(pages, f);
    for (size_t i = 0; i < text.n; i++)
        if (!is_digit(text.at[i]) && !is_blank(text.at[i]))
            hash = hash_any_case(hash, (slice){text.at + i, 1});
    return hash_any_case(hash, slice_of("."));
}

/* Marks the lines at one edge of a page that a gap parts from the rest. `step` points inward. */
static void mark_margin(pdf_fragment *outermost, size_t n, ptrdiff_t step, float page_height)
{
    size_t n_lines = 1, n_marked = 0;
    for (size_t i = 0; i < n && n_lines <= MOST_HEAD_LINES; i++) {
        const pdf_fragment *f = outermost + step * (ptrdiff_t)i,
                           *next = i + 1 < n ? f + step : nullptr;
        if ((step > 0 ? f->top : page_height - f->top - f->height) > MARGIN_SHARE * page_height)
            break;
        if (next && share_a_line(f, next))
            continue;
        n_lines++;
        if (!next || fabsf(next->top - f->top) > 1.45F * MIN(f->height, next->height))
            n_marked = i + 1;
    }
    for (size_t i = 0; i < n_marked; i++)
        outermost[step * (ptrdiff_t)i].is_running_head = true;
}

/* Whether another page has the same words in the same place. `heads` holds this one too. */
static bool recurs(const hash_list *heads, const hash_list *twice, const pdf_pages *pages,
                   const pdf_fragment *f)
{
    return hash_list_has(twice, hash_head(pages, f, 0)) ||
           hash_list_has(heads, hash_head(pages, f, -1)) ||
           hash_list_has(heads, hash_head(pages, f, 1));
}

static bool drop_running_heads(pdf_pages *pages)
{
    pdf_fragment *all = pages->fragments.at;
    hash_list heads = {}, twice = {};
    bool ok = true;
    for (size_t i = 0; i < pages->fragments.n; i++)
        ok = ok && (!all[i].is_running_head || array_push(&heads, hash_head(pages, &all[i], 0)));
    hash_list_sort(&heads);
    for (size_t i = 1; i < heads.n; i++)
        ok = ok && (heads.at[i] != heads.at[i - 1] || array_push(&twice, heads.at[i]));
    size_t n_kept = 0;
    for (size_t i = 0; i < pages->fragments.n; i++)
        if (!all[i].is_running_head || !(is_page_number(fragment_text(pages, &all[i])) ||
                                         recurs(&heads, &twice, pages, &all[i])))
            all[n_kept++] = all[i];
    pages->fragments.n = n_kept;
    free(heads.at);
    free(twice.at);
    return ok;
}

/* The whole number that is a fragment's first word, or 0. */
static long leading_number(const pdf_pages *pages, const pdf_fragment *f)
{
    const char *text = fragment_text(pages, f).at;
    size_t n = strspn(text, "0123456789");
    return n <= MOST_NUMBER_DIGITS && is_blank(text[n]) ? strtol(text, nullptr, 10) : 0;
}

static long number_before(const pdf_pages *pages, const pdf_fragment *f, float margin)
{
    return f->left + f->first_word_width < margin ? leading_number(pages, f) : 0;
}

/* Where the text starts, if numbers to the left of it count the lines; else -INFINITY.
 * `last` is the latest such number, so that a short last page can go on from it. f: [n] */
static float find_numbered_margin(long *last, const pdf_pages *pages, const pdf_fragment *f,
                                  size_t n)
{
    float margin = INFINITY;
    for (size_t i = 0; i < n; i++)
        margin = MIN(margin, leading_number(pages, &f[i]) ? f[i].second_word_left : f[i].left);
    long before = *last, n_numbers = 0, n_counted = 0, n_lines = 0;
    for (size_t i = 0; i < n; i++) {
        long number = number_before(pages, &f[i], margin);
        if (number > before && number - before <= LONGEST_NUMBERING_STEP)
            n_counted += number - before;
        before = number > 0 ? number : before;
        n_numbers += number > 0;
        n_lines += f[i].n_words >= FEWEST_PROSE_WORDS;
    }
    /* The numbers of notes or of items count up too, but more slowly than the lines. */
    bool numbered = 2 * n_counted > n_lines && (n_numbers >= FEWEST_LINE_NUMBERS || *last > 0);
    *last = numbered ? before : 0;
    return numbered ? margin : -INFINITY;
}

static void drop_line_numbers(pdf_pages *pages)
{
    pdf_fragment *all = pages->fragments.at;
    size_t n_kept = 0;
    long last = 0;
    for (size_t i = 0; i < pages->fragments.n;) {
        size_t end = page_end(pages, i);
        float margin = find_numbered_margin(&last, pages, all + i, end - i);
        for (; i < end; i++) {
            pdf_fragment f = all[i];
            if (number_before(pages, &f, margin) > 0) {
                slice rest = fragment_text(pages, &f);
                take_word(&rest);
                rest = slice_trim(rest);
                f.start += f.n - (uint32_t)rest.n;
                f.n = (uint32_t)rest.n;
                f.n_words--;
                f.left = f.second_word_left;
                f.first_word_width = f.second_word_width;
            }
            if (f.n > 0)
                all[n_kept++] = f;
        }
    }
    pages->fragments.n = n_kept;
}

/* The lines between two that cross the gutter. */
typedef struct {
    size_t end, n_prose[2], n_other[2];
} band;

static band band_from(const pdf_fragment *f, size_t first, size_t n, float gutter)
{
    band b = {.end = first};
    for (; b.end < n && (f[b.end].right <= gutter || f[b.end].left >= gutter); b.end++)
        (f[b.end].n_words >= FEWEST_PROSE_WORDS ? b.n_prose : b.n_other)[f[b.end].left >= gutter]++;
    return b;
}

static bool has_columns(const band *b)
{
    return b->n_prose[0] >= FEWEST_COLUMN_LINES && b->n_prose[1] > 0 &&
           2 * b->n_prose[0] > b->n_other[0];
}

/* Where the right-hand column starts; 0 if there is none. f: [n], from the top down */
static float find_gutter(const pdf_fragment *f, size_t n)
{
    float tried[MOST_GUTTERS_TRIED], best = 0;
    size_t n_tried = 0, most_lines = 0;
    for (size_t i = 0; i < n && n_tried < MOST_GUTTERS_TRIED; i++) {
        float gutter = floorf(f[i].left) - 2;
        bool is_new = f[i].n_words >= FEWEST_PROSE_WORDS;
        for (size_t k = 0; k < n_tried; k++)
            is_new = is_new && tried[k] != gutter;
        if (!is_new)
            continue;
        tried[n_tried++] = gutter;
        size_t n_lines = 0;
        for (size_t first = 0; first < n;) {
            band b = band_from(f, first, n, gutter);
            n_lines += has_columns(&b) ? b.n_prose[0] + b.n_prose[1] : 0;
            first = b.end + 1;
        }
        if (n_lines > most_lines || (n_lines == most_lines && gutter < best)) {
            most_lines = n_lines;
            best = gutter;
        }
    }
    return best;
}

/* Numbers the columns and the stretches between them, and sorts by that. False if it found none. */
static bool cut_into_columns(pdf_fragment *f, size_t n, uint32_t *last_region)
{
    float gutter = find_gutter(f, n);
    if (gutter <= 0)
        return false;
    ++*last_region;
    for (size_t first = 0; first < n;) {
        band b = band_from(f, first, n, gutter);
        bool columns = has_columns(&b);
        for (; first < b.end; first++)
            f[first].region = *last_region + (columns ? 1 + (f[first].left >= gutter) : 0);
        *last_region += columns ? 3 : 0;
        if (first < n)
            f[first++].region = *last_region;
    }
    qsort(f, n, sizeof *f, by_region);
    return true;
}

static void sort_each_line(pdf_fragment *f, size_t n)
{
    for (size_t first = 0, end; first < n; first = end) {
        for (end = first + 1; end < n && share_a_line(&f[first], &f[end]);)
            end++;
        qsort(f + first, end - first, sizeof *f, by_left);
    }
}

/* A column may hold further columns, so each region is tried until it will not be cut. */
static void order_page(pdf_fragment *f, size_t n, uint32_t *last_region)
{
    ++*last_region;
    for (size_t i = 0; i < n; i++)
        f[i].region = *last_region;
    for (size_t first = 0, n_cuts = 0; first < n;) {
        size_t end = first;
        while (end < n && f[end].region == f[first].region)
            end++;
        if (n_cuts < MOST_REGIONS_CUT && cut_into_columns(f + first, end - first, last_region)) {
            n_cuts++;
        } else {
            sort_each_line(f + first, end - first);
            first = end;
        }
    }
}

bool arrange_pages(pdf_pages *pages)
{
    pdf_fragment *all = pages->fragments.at;
    for (size_t first = 0, end; first < pages->fragments.n; first = end) {
        end = page_end(pages, first);
        qsort(all + first, end - first, sizeof *all, by_top);
        float height = pages->page_heights.at[all[first].page];
        mark_margin(all + first, end - first, 1, height);
        mark_margin(all + end - 1, end - first, -1, height);
    }
    if (!drop_running_heads(pages))
        return false;
    drop_line_numbers(pages);
    uint32_t last_region = 0;
    for (size_t first = 0, end; first < pages->fragments.n; first = end) {
        end = page_end(pages, first);
        order_page(all + first, end - first, &last_region);
    }
    return true;
}
