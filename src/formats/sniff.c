#include "formats/sniff.h"

#include <string.h>

#include "base/error.h"
#include "formats/json_split.h"

#define MAX_SNIFFED_BYTES ((size_t)64 << 10)
#define MAX_HEADER_BYTES 500

static bool drop_ending(slice *name, const char *ending)
{
    size_t n = strlen(ending);
    bool has = name->n >= n && slice_is_any_case((slice){name->at + name->n - n, n}, ending);
    name->n -= has ? n : 0;
    return has;
}

static bool starts_with(slice bytes, const char *ascii)
{
    return slice_is_any_case((slice){bytes.at, MIN(bytes.n, strlen(ascii))}, ascii);
}

/* Scoring the markup of these as if it were prose would give a wrong result. */
static hld_status refuse_other_formats(slice name, slice start, hld_error *err)
{
    static const char save_as_text[] = "save it as plain text";
    static const char save_as_rows[] = "export it as JSON lines";
    static const struct {
        const char *ending, *magic, *description, *remedy;
    } formats[] = {
        {".pdf", "%PDF-", "a PDF file", save_as_text},
        {".rtf", "{\\rtf", "an RTF file", save_as_text},
        {".html", "<!doctype html", "an HTML page", save_as_text},
        {".htm", "<html", "an HTML page", save_as_text},
        {".xml", "<?xml", "an XML file", save_as_text},
        {".docx", NULL, "a Word document", save_as_text},
        {".doc", NULL, "a Word document", save_as_text},
        {".odt", NULL, "an OpenDocument text", save_as_text},
        {".csv", NULL, "a table", save_as_rows},
        {".tsv", NULL, "a table", save_as_rows},
        {".xlsx", NULL, "a spreadsheet", save_as_rows},
        {".parquet", "PAR1\x15", "a Parquet file", save_as_rows},
        {".zip", "PK\x03\x04", "a zip archive", "unpack it"},
        {".tar", NULL, "a tar archive", "unpack it"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (drop_ending(&name, formats[i].ending) ||
            (formats[i].magic && starts_with(start, formats[i].magic)))
            return fail(err, HLD_ERR_INPUT, "%s, which hld does not read; %s",
                        formats[i].description, formats[i].remedy);
    return HLD_OK;
}

/* The first byte of `*rest` that is not white space, which it moves past; or 0. */
static char take_mark(slice *rest)
{
    *rest = slice_trim(*rest);
    if (rest->n == 0)
        return 0;
    *rest = (slice){rest->at + 1, rest->n - 1};
    return rest->at[-1];
}

/* Whether the first value of an array is a whole string, and not the start of a sentence. */
static bool holds_strings(slice after_bracket)
{
    json_splitter splitter = {0};
    size_t end = 0;
    if (!json_value_ends(&splitter, after_bracket, &end))
        return false;
    slice rest = after_bracket;
    slice first = slice_trim(slice_cut(&rest, end));
    char next = take_mark(&rest), after = take_mark(&rest);
    return first.n > 1 && first.at[first.n - 1] == '"' &&
           (next == ',' ? after == '"' : next == ']' && !after);
}

/* Rows behind a first line that is broken, or a comment. */
static bool has_rows_after_first_line(slice start)
{
    slice_take(&start, '\n');
    return starts_with(start, "{\"");
}

/* Prose may open with a bracket too, as in "[Intro]". Only rows need an answer before the end. */
static file_layout layout_of(slice start, bool named_lines, bool named_json, bool whole)
{
    slice after_first = start;
    char first = take_mark(&after_first);
    slice rest = after_first;
    char second = take_mark(&rest);
    if (!second && !whole)
        return LAYOUT_UNDECIDED;
    if (first == '[' && (second == '{' || (second == ']' && rest.n == 0) || named_json ||
                         (second == '"' && !named_lines && holds_strings(after_first))))
        return LAYOUT_JSON_ARRAY;
    if (first == '{' && (second == '"' || second == '\'' || second == '}'))
        return memchr(after_first.at, '\n', (size_t)(rest.at - after_first.at)) ? LAYOUT_JSON_VALUES
                                                                                : LAYOUT_JSON_LINES;
    if (named_lines || named_json || has_rows_after_first_line(start))
        return LAYOUT_JSON_LINES;
    return whole ? LAYOUT_TEXT : LAYOUT_UNDECIDED;
}

/* A first line such as "id,text". */
static bool starts_with_header(slice start)
{
    slice line = slice_take(&start, '\n');
    for (const char *separator = ",;\t"; *separator && line.n < MAX_HEADER_BYTES; separator++) {
        bool has_text = false, has_phrase = false;
        size_t n_cells = 0;
        for (slice rest = line; rest.n > 0; n_cells++) {
            slice cell = slice_trim(slice_take(&rest, *separator));
            has_text |= slice_is_any_case(cell, "text") || slice_is_any_case(cell, "\"text\"");
            has_phrase |= cell.n > 0 && memchr(cell.at, ' ', cell.n);
        }
        if (has_text && !has_phrase && n_cells > 1)
            return true;
    }
    return false;
}

hld_status sniff(file_layout *layout, const char *path, slice start, bool whole, hld_error *err)
{
    slice name = slice_of(path);
    if (!drop_ending(&name, ".gz"))
        drop_ending(&name, ".zst");
    whole = whole || start.n >= MAX_SNIFFED_BYTES;
    start.n = MIN(start.n, MAX_SNIFFED_BYTES);
    bool named_lines = drop_ending(&name, ".jsonl") || drop_ending(&name, ".ndjson");
    *layout = layout_of(start, named_lines, drop_ending(&name, ".json"), whole);
    if (*layout == LAYOUT_UNDECIDED)
        return HLD_OK;
    if (*layout == LAYOUT_TEXT && starts_with_header(start))
        name = slice_of(".csv");
    TRY(refuse_other_formats(name, slice_trim(start), err));
    /* One row with a NUL in it should not cost the others, so only the first bytes count there. */
    if (memchr(start.at, '\0', *layout == LAYOUT_TEXT ? start.n : MIN(start.n, 2)))
        return fail(err, HLD_ERR_INPUT,
                    "holds NUL bytes, so it is not text; if it is UTF-16 without a byte-order "
                    "mark, pass --encoding utf-16le");
    return HLD_OK;
}
