#include "text/references.h"

#include "text/ascii.h"
#include "text/words.h"

#define MAX_HEADING_BYTES 40

/* An eighth of the words of prose are names, numbers or the first of a sentence; in references it
 * is a third to nearly all. The list ends where the sum of these gains is highest. */
#define NAME_GAIN 2
#define PLAIN_WORD_GAIN (-1)
#define SOURCE_MARK_GAIN 4
#define GREATEST_FALL 40

/* APA sets titles like sentences, so after its "Names (2020)." small letters count for nothing. */
#define MAX_ENTRY_BYTES 500

/* What may hang on to the last entry, such as the end of a wrapped title. */
#define MAX_TAIL_WORDS 12

static const char headings[] =
    "references|reference|reference list|list of references|references cited|cited references|"
    "bibliography|selected bibliography|select bibliography|works cited|work cited|"
    "works consulted|literature cited|sources|sources cited|sources used|citations|"
    "references and notes|notes and references|endnotes|footnotes|further reading";

/* Without Markdown's marks, a section's number, a remark in brackets, or a colon. */
static slice bare_heading(slice line)
{
    while (line.n > 0 && !is_letter(line.at[0]))
        slice_cut(&line, 1);
    const char *remark = memchr(line.at, '(', line.n);
    line.n = remark && line.at[line.n - 1] == ')' ? (size_t)(remark - line.at) : line.n;
    while (line.n > 0 && strchr("*_#:. ", line.at[line.n - 1]))
        line.n--;
    slice rest = line, numeral = take_word(&rest);
    bool numbered = numeral.n > 1 && numeral.at[numeral.n - 1] == '.';
    return numbered ? slice_trim(rest) : line;
}

/* A year, an address, or what stands for either. */
static bool is_source_mark(slice word)
{
    for (size_t i = 0, digits = 0; i < word.n; i++) {
        digits = is_digit(word.at[i]) ? digits + 1 : 0;
        if (digits == 4 && (word.at[i - 3] == '1' || word.at[i - 3] == '2') &&
            !is_digit(word.at[i + 1]))
            return true;
        if (word.at[i] == ':' && word.at[i + 1] == '/')
            return true;
    }
    return strncmp(word.at, "www.", 4) == 0 || is_listed(word, "n.d.|(n.d.)|(n.d.).|pp.|vol.|doi:");
}

/* "(2020).", "(n.d.)." or the start of "(2020, May 3).". */
static bool is_entry_date(slice word)
{
    return word.at[0] == '(' && strchr(".,", word.at[word.n - 1]) && is_source_mark(word);
}

static int weigh_line(bool *cites, slice line)
{
    int gain = 0;
    bool marked = false, is_short = line.n <= MAX_ENTRY_BYTES, in_title = false;
    for (slice word; gain > -2 * GREATEST_FALL && (word = take_word(&line)).n > 0;) {
        in_title |= is_short && !marked && gain > 0 && is_entry_date(word);
        marked |= is_source_mark(word);
        while (word.n > 0 && is_ascii(word.at[0]) && !is_alphanumeric(word.at[0]))
            slice_cut(&word, 1);
        if (word.n > 0 && is_lower(word.at[0]) && !is_source_mark(word))
            gain += in_title ? 0 : PLAIN_WORD_GAIN;
        else if (word.n > 0)
            gain += NAME_GAIN;
    }
    *cites |= marked;
    return gain + (marked ? SOURCE_MARK_GAIN : 0);
}

static bool starts_section(slice line)
{
    slice title = bare_heading(line);
    return line.at[0] == '#' || is_listed(take_word(&title), "appendix|appendices|chapter");
}

size_t reference_list_end(slice text, const text_line *heading)
{
    if (heading->content.n > MAX_HEADING_BYTES ||
        !is_listed(bare_heading(heading->content), headings))
        return 0;
    long sum = 0, best = 0;
    size_t end = 0, tail_words = MAX_TAIL_WORDS + 1;
    bool cites = false;
    for (text_line line = *heading; line.next < text.n && sum > best - GREATEST_FALL;) {
        line = line_at(text, line.next);
        if (line.content.n == 0) {
            tail_words = MAX_TAIL_WORDS + 1;
            continue;
        }
        /* Stopping at another such heading also keeps the search linear. */
        if (starts_section(line.content) || is_listed(bare_heading(line.content), headings))
            break;
        bool cites_here = false;
        sum += weigh_line(&cites_here, line.content);
        cites |= cites_here;
        tail_words += count_rough_words(line.content);
        /* The next section's title has capitals too, but no year and no full stop. */
        bool ends_entry = cites_here || line.content.at[line.content.n - 1] == '.';
        if (cites && ends_entry && (sum > best || tail_words <= MAX_TAIL_WORDS)) {
            tail_words = sum > best ? 0 : tail_words;
            best = MAX(best, sum);
            end = line_end(text, &line);
        }
    }
    return end;
}
