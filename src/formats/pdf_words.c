#include "formats/pdf_words.h"

#include <math.h>

#include "base/error.h"
#include "formats/pdf_paragraphs.h"
#include "text/ascii.h"
#include "text/unicode.h"

#define MAX_LINE_WORDS 256
#define FEWEST_WORDS_BESIDE_SCANS 300
#define MAX_COORDINATE 1e5F

/* In heights of the line. */
#define SMALLEST_SPACE 0.04F
#define RAISED_MARK_SIZE 0.8F

/* The rows and columns of `pdftotext -tsv`. */
enum {
    LEVEL_PAGE = '1',
    LEVEL_WORD = '5',
    FIRST_BOX_COLUMN = 6
};

typedef struct {
    float left, top, width, height;
    slice text;
} placed_word;

/* Plain decimals, four for every word, which strtod would be slow over. */
static float take_coordinate(slice *row)
{
    slice cell = slice_take(row, '\t');
    float value = 0, scale = 0;
    for (size_t i = 0; i < cell.n && value < MAX_COORDINATE; i++) {
        if (cell.at[i] == '.') {
            scale = 1;
        } else if (is_digit(cell.at[i])) {
            scale /= 10;
            value = scale > 0 ? value + scale * (float)(cell.at[i] - '0')
                              : 10 * value + (float)(cell.at[i] - '0');
        }
    }
    return cell.n > 0 && cell.at[0] == '-' ? -value : value;
}

static placed_word parse_row(slice row)
{
    placed_word word;
    for (size_t i = 0; i < FIRST_BOX_COLUMN; i++)
        slice_take(&row, '\t');
    word.left = take_coordinate(&row);
    word.top = take_coordinate(&row);
    word.width = take_coordinate(&row);
    word.height = take_coordinate(&row);
    slice_take(&row, '\t');
    word.text = slice_trim(row);
    return word;
}

/* With ligatures spelled out, and without control codes or broken UTF-8. */
static void add_letters(buffer *out, slice text)
{
    for (size_t start = 0, end = 0; start < text.n; start = end) {
        while (end < text.n && is_ascii(text.at[end]) && !is_blank(text.at[end]))
            end++;
        buffer_add(out, text.at + start, end - start);
        if ((start = end) == text.n)
            break;
        int32_t code_point = utf8_next(text, &end);
        if (code_point >= 0xFB00 && code_point <= 0xFB06)
            nfkc_append(out, (slice){text.at + start, end - start});
        else if (code_point > ' ')
            buffer_add(out, text.at + start, end - start);
    }
}

/* The call of a note, or a citation such as "3,7-9". */
static bool is_raised_mark(const placed_word *word, const placed_word *usual)
{
    for (size_t i = 0; i < word->text.n; i++)
        if (is_letter(word->text.at[i]))
            return false;
    return word->height < RAISED_MARK_SIZE * usual->height &&
           word->top + word->height < usual->top + 0.85F * usual->height;
}

/* words: [n], one of Poppler's lines */
static void add_fragment(pdf_pages *pages, const placed_word *words, size_t n)
{
    if (n == 0 || pages->page_heights.n == 0)
        return;
    const placed_word *usual = words;
    for (size_t i = 1; i < n; i++)
        usual = words[i].text.n > usual->text.n ? &words[i] : usual;
    pdf_fragment f = {.left = words[0].left,
                      .right = words[n - 1].left + words[n - 1].width,
                      .top = usual->top,
                      .height = usual->height,
                      .first_word_width = words[0].width,
                      .second_word_width = n > 1 ? words[1].width : 0,
                      .second_word_left = n > 1 ? words[1].left : INFINITY,
                      .start = (uint32_t)pages->text.n,
                      .page = (uint32_t)pages->page_heights.n - 1};
    for (size_t i = 0; i < n; i++) {
        float gap = i == 0 ? 0 : words[i].left - words[i - 1].left - words[i - 1].width;
        bool is_raised = is_raised_mark(&words[i], usual);
        if (i > 0 && is_raised)
            continue;
        /* A change of font parts two words that touch. */
        bool touches = i > 0 && fabsf(words[i].top - words[i - 1].top) < f.height / 2 &&
                       gap < SMALLEST_SPACE * f.height && gap > -f.height &&
                       !(i == 1 && is_raised_mark(words, usual));
        if (pages->text.n > f.start && !touches && pages->text.at[pages->text.n - 1] != ' ')
            buffer_putc(&pages->text, ' ');
        add_letters(&pages->text, words[i].text);
        f.n_words++;
    }
    f.n = (uint32_t)slice_trim((slice){buffer_string(&pages->text) + f.start,
                                       pages->text.failed ? 0 : pages->text.n - f.start})
              .n;
    /* The rules of the text layer look a few bytes past what they are given. */
    buffer_add(&pages->text, "\n\n\n\n", 4);
    if (f.n > 0)
        pages->text.failed |= !array_push(&pages->fragments, f);
}

static bool read_words(pdf_pages *pages, slice table)
{
    placed_word words[MAX_LINE_WORDS];
    size_t n = 0;
    while (table.n > 0 && !pages->text.failed) {
        slice row = slice_take(&table, '\n');
        char level = (char)(row.n > 1 && row.at[1] == '\t' ? row.at[0] : '\0');
        if (level != LEVEL_WORD || n == MAX_LINE_WORDS) {
            add_fragment(pages, words, n);
            n = 0;
        }
        if (level == LEVEL_WORD)
            words[n++] = parse_row(row);
        else if (level == LEVEL_PAGE)
            pages->text.failed |= !array_push(&pages->page_heights, parse_row(row).height);
    }
    add_fragment(pages, words, n);
    return !pages->text.failed;
}

/* A typed cover before scanned pages must not stand for them. */
static hld_status check_text_layer(const pdf_pages *pages, hld_error *err)
{
    size_t n_words = 0, n_with_text = 0, n_pages = pages->page_heights.n;
    for (size_t i = 0; i < pages->fragments.n; i++) {
        const pdf_fragment *f = &pages->fragments.at[i];
        n_words += f->n_words;
        n_with_text += i == 0 || f->page != f[-1].page;
    }
    if (n_words >= FEWEST_WORDS_BESIDE_SCANS || (n_words > 0 && 2 * n_with_text >= n_pages))
        return HLD_OK;
    return fail(err, HLD_ERR_INPUT,
                "a PDF with no text%s, such as a scan or a photograph; ask for the original "
                "document, or run OCR on it",
                n_words > 0 ? " on most pages" : "");
}

hld_status read_pdf_words(prose *out, slice table, hld_error *err)
{
    TRY(unicode_prepare(err));
    pdf_pages pages = {};
    hld_status status = read_words(&pages, table) && arrange_pages(&pages)
                            ? check_text_layer(&pages, err)
                            : fail_memory(err);
    if (status == HLD_OK && !add_pdf_paragraphs(out, &pages))
        status = fail_memory(err);
    buffer_free(&pages.text);
    free(pages.fragments.at);
    free(pages.page_heights.at);
    return status;
}
