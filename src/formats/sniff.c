#include "formats/sniff.h"

#include <string.h>

#include "base/error.h"

#define MAX_SNIFFED_BYTES 4096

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

/* Prose may open with a bracket too, as in "[Intro]", but not with a bracket and a quoted name. */
static file_layout layout_of(slice start, bool named_json, bool whole)
{
    char first = take_mark(&start);
    const char *after_first = start.at;
    char second = take_mark(&start);
    if (!second && !whole)
        return LAYOUT_UNDECIDED;
    if (first == '[' && (named_json || second == '{' || (second == ']' && start.n == 0)))
        return LAYOUT_JSON_ARRAY;
    if (first == '{' && second == '"')
        return memchr(after_first, '\n', (size_t)(start.at - after_first)) ? LAYOUT_JSON_VALUES
                                                                           : LAYOUT_JSON_LINES;
    return named_json || (first == '{' && second == '}') ? LAYOUT_JSON_LINES : LAYOUT_TEXT;
}

hld_status sniff(file_layout *layout, const char *path, slice start, bool whole, hld_error *err)
{
    slice name = slice_of(path);
    if (!drop_ending(&name, ".gz"))
        drop_ending(&name, ".zst");
    whole = whole || start.n >= MAX_SNIFFED_BYTES;
    start.n = MIN(start.n, MAX_SNIFFED_BYTES);
    bool named_json = drop_ending(&name, ".jsonl") || drop_ending(&name, ".ndjson") ||
                      drop_ending(&name, ".json");
    *layout = layout_of(start, named_json, whole);
    if (*layout == LAYOUT_UNDECIDED)
        return HLD_OK;
    TRY(refuse_other_formats(name, slice_trim(start), err));
    /* One row with a NUL in it should not cost the others, so only the first bytes count there. */
    if (memchr(start.at, '\0', *layout == LAYOUT_TEXT ? start.n : MIN(start.n, 2)))
        return fail(err, HLD_ERR_INPUT,
                    "holds NUL bytes, so it is not text; if it is UTF-16 without a byte-order "
                    "mark, pass --encoding utf-16le");
    return HLD_OK;
}
