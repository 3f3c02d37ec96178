#include "text/blocks.h"

#include "text/ascii.h"
#include "text/chinese_references.h"
#include "text/markup.h"
#include "text/references.h"
#include "text/words.h"

#define FEWEST_FENCE_MARKS 3
#define BLOCK_INDENT 4
#define MAX_FRONT_MATTER_LINES 60
#define MAX_TAB_CELL_BYTES 80 /* On average. */
#define MAX_CONTENTS_LINE_BYTES 300

/* Each rule gives the end of the block that starts at `line`, or 0. */
typedef struct {
    slice text;
    text_line line;
    text_line before;        /* The last line that was not blank. */
    size_t paragraph_indent; /* The deepest among the lines of that one's paragraph. */
    bool by_characters, follows_blank, has_tabs;
    bool in_prose_fence, fences_stay_open;
} block_scan;

static size_t count_leading(slice line, char mark)
{
    size_t n = 0;
    while (n < line.n && line.at[n] == mark)
        n++;
    return n;
}

static size_t fenced_code_end(block_scan *s)
{
    slice info = s->line.content;
    char mark = info.at[0];
    size_t n_marks = mark == '`' || mark == '~' ? count_leading(info, mark) : 0;
    if (n_marks < FEWEST_FENCE_MARKS)
        return 0;
    slice_cut(&info, n_marks);
    info = slice_trim(info);
    /* Bare tildes part the scenes of a story. */
    if (memchr(info.at, mark, info.n) || (mark == '~' && info.n == 0))
        return 0;
    /* Chat programs put prose in a fence when asked for something to copy. */
    bool closes_prose = s->in_prose_fence && info.n == 0;
    bool opens_prose = is_listed(info, "markdown|md|text|txt|plaintext");
    if (closes_prose || opens_prose) {
        s->in_prose_fence = opens_prose;
        return line_end(s->text, &s->line);
    }
    for (text_line line = s->line; !s->fences_stay_open && line.next < s->text.n;) {
        line = line_at(s->text, line.next);
        if (line.content.n >= n_marks && count_leading(line.content, mark) == line.content.n)
            return line_end(s->text, &line);
    }
    s->fences_stay_open = true; /* So that no later fence searches to the end again. */
    return 0;
}

/* The settings between two "---" at the top of a Markdown file. */
static size_t front_matter_end(const block_scan *s)
{
    if (s->line.content.at != s->text.at || !slice_is(s->line.content, "---"))
        return 0;
    text_line line = s->line;
    for (size_t i = 0; i < MAX_FRONT_MATTER_LINES && line.next < s->text.n; i++) {
        line = line_at(s->text, line.next);
        if (i > 0 && slice_is(line.content, "---"))
            return line_end(s->text, &line);
        slice rest = line.content, key = take_word(&rest);
        bool is_setting = key.n > 1 && key.at[key.n - 1] == ':';
        if (!is_setting && (i == 0 || (key.n > 0 && line.indent == 0 && key.at[0] != '-')))
            break;
    }
    return 0;
}

/* Not "> 5 mm" or ">= n", where a line happens to break before the sign. */
static bool is_quotation(const block_scan *s)
{
    const char *at = s->line.content.at;
    if (at[0] != '>' || at[1] == '=')
        return false;
    bool compares = is_digit(at[1]) || (at[1] == ' ' && is_digit(at[2]));
    return !compares || (at[1] == ' ' && (s->follows_blank || s->before.content.at[0] == '>'));
}

/* "[^1]: The note." */
static bool is_footnote(slice line)
{
    if (line.at[0] != '[' || line.at[1] != '^')
        return false;
    slice label = take_word(&line);
    return label.n > 4 && memcmp(label.at + label.n - 2, "]:", 2) == 0;
}

static bool is_pipe_row(slice line)
{
    return line.n > 2 && line.at[0] == '|' && line.at[line.n - 1] == '|';
}

/* "Methods ....... 12", or the same with a tab. */
static bool is_contents_line(slice line)
{
    size_t end = line.n;
    while (end > 0 && is_digit(line.at[end - 1]))
        end--;
    if (end == line.n || end == 0 || line.n > MAX_CONTENTS_LINE_BYTES)
        return false;
    size_t n_dots = 0;
    bool after_tab = line.at[end - 1] == '\t';
    for (; end > 0 && (line.at[end - 1] == '.' || line.at[end - 1] == ' '); end--)
        n_dots += line.at[end - 1] == '.';
    return after_tab || n_dots > 4;
}

static size_t count_tab_cells(slice text, slice line)
{
    size_t start = (size_t)(line.at - text.at), n_cells = 1;
    if (line.n == 0 || skip_list_mark(text, start, true) > start || !is_ascii(line.at[0]))
        return 0;
    for (size_t i = 1; i < line.n; i++)
        n_cells += line.at[i] == '\t' && line.at[i - 1] != '\t';
    return n_cells > 2 && line.n < n_cells * MAX_TAB_CELL_BYTES ? n_cells : 0;
}

/* Rows as they are pasted from a word processor or a spreadsheet: two or more of equal width. */
static size_t tab_table_end(const block_scan *s)
{
    size_t end = 0, n_cells = s->has_tabs ? count_tab_cells(s->text, s->line.content) : 0;
    for (text_line line = s->line; n_cells > 0 && line.next < s->text.n;) {
        line = line_at(s->text, line.next);
        if (count_tab_cells(s->text, line.content) != n_cells)
            break;
        end = line_end(s->text, &line);
    }
    return end;
}

/* A paragraph that is set in beneath a colon. Indentation alone is too common to go by. */
static size_t indented_block_end(const block_scan *s)
{
    size_t indent = s->paragraph_indent + BLOCK_INDENT;
    size_t start = (size_t)(s->line.content.at - s->text.at);
    if (s->line.indent < indent || s->before.content.at[s->before.content.n - 1] != ':' ||
        s->line.content.at[0] == '*' || s->line.content.at[0] == '\xE2' ||
        skip_list_mark(s->text, start, true) > start)
        return 0;
    text_line last = s->line;
    while (last.next < s->text.n) {
        text_line line = line_at(s->text, last.next);
        if (line.content.n == 0)
            break;
        /* Only a first line was indented, or every paragraph has a line of its own. */
        if (line.indent < indent)
            return s->follows_blank ? 0 : line_end(s->text, &last);
        if (!s->follows_blank && last.content.n > MAX_CONTENTS_LINE_BYTES)
            return 0;
        last = line;
    }
    return line_end(s->text, &last);
}

static size_t block_end(hld_omission_kind *kind, block_scan *s)
{
    slice line = s->line.content;
    size_t end, whole_line = line_end(s->text, &s->line);
    *kind = HLD_QUOTATION;
    if (is_quotation(s))
        return whole_line;
    *kind = HLD_CODE;
    if ((end = fenced_code_end(s)) > 0 || (end = front_matter_end(s)) > 0)
        return end;
    *kind = HLD_REFERENCES;
    if (is_footnote(line))
        return whole_line;
    if ((end = (s->by_characters ? chinese_reference_list_end : reference_list_end)(s->text,
                                                                                    &s->line)) > 0)
        return end;
    *kind = HLD_TABLE;
    if (is_pipe_row(line) || is_contents_line(line))
        return whole_line;
    if ((end = tab_table_end(s)) > 0 || (end = indented_block_end(s)) == 0)
        return end;
    *kind = strchr(";{}):", s->text.at[end - 1]) || memchr(line.at, '=', line.n) ? HLD_CODE
                                                                                 : HLD_QUOTATION;
    return end;
}

bool find_blocks(omission_list *out, slice text, bool by_characters)
{
    block_scan s = {.text = text,
                    .by_characters = by_characters,
                    .before.content = slice_of(" "),
                    .follows_blank = true,
                    .has_tabs = memchr(text.at, '\t', text.n) != nullptr};
    bool follows_block = false;
    for (size_t position = 0; position < text.n; position = s.line.next) {
        s.line = line_at(text, position);
        if (s.line.content.n == 0) {
            s.follows_blank = true;
            continue;
        }
        hld_omission found = {.start = (size_t)(s.line.content.at - text.at)};
        found.end = block_end(&found.kind, &s);
        if (found.end > 0 && follows_block && out->at[out->n - 1].kind == found.kind)
            out->at[out->n - 1].end = found.end;
        else if (found.end > 0 && !array_push(out, found))
            return false;
        follows_block = found.end > 0;
        s.paragraph_indent = MAX(s.follows_blank ? 0 : s.paragraph_indent, s.line.indent);
        s.before = s.line;
        s.follows_blank = false;
        if (follows_block && found.end < text.n)
            s.line.next = line_at(text, found.end).next;
        else if (follows_block)
            break;
    }
    return true;
}
