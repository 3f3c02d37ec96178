#include "formats/sniff.h"

#include <string.h>

#include "base/error.h"
#include "formats/json_split.h"
#include "formats/table_layout.h"
#include "text/unicode.h"
#include "text/words.h"

#define MAX_SNIFFED_BYTES ((size_t)64 << 10)
#define MAX_HEADER_BYTES 500
#define PDF_HEADER_REACH 1024
#define TAR_MAGIC_OFFSET 257

/* What follows the name's last full stop, not counting ".gz" or ".zst". */
static slice ending_of(const char *path)
{
    slice name = slice_of(path), ending = {path, 0};
    for (size_t i = name.n; i-- > 0 && path[i] != '/';) {
        if (path[i] != '.')
            continue;
        ending = (slice){path + i + 1, name.n - i - 1};
        if (!is_listed(ending, "gz|zst"))
            break;
        name.n = i;
    }
    return ending;
}

static bool has_magic(slice bytes, size_t offset, const char *magic)
{
    return bytes.n >= offset + strlen(magic) &&
           memcmp(bytes.at + offset, magic, strlen(magic)) == 0;
}

static bool starts_with(slice bytes, const char *ascii)
{
    return slice_is_any_case((slice){bytes.at, MIN(bytes.n, strlen(ascii))}, ascii);
}

hld_status refuse_format(const char *what, const char *remedy, hld_error *err)
{
    return fail(err, HLD_ERR_INPUT, "%s, which hld does not read; %s", what, remedy);
}

static hld_status refuse_by_magic(slice start, hld_error *err)
{
    static const char picture[] = "a picture and not text",
                      use_ocr[] = "ask for the original document, or run OCR on it",
                      export_rows[] = "export it as JSON lines or CSV";
    static const struct {
        size_t offset;
        const char *magic, *what, *remedy;
    } formats[] = {
        {0, "PAR1\x15", "a Parquet file",
         "export it as JSON lines or CSV, or use the Python package"},
        {0, "ARROW1", "an Arrow file", export_rows},
        {0, "SQLite format 3", "an SQLite database", export_rows},
        {0,
         "\xFD"
         "7zXZ",
         "packed with xz", "pipe it through xz -dc"},
        {4, "1AY&SY", "packed with bzip2", "pipe it through bzip2 -dc"},
        {0, "\x04\x22\x4D\x18", "packed with LZ4", "pipe it through lz4 -dc"},
        {0, "7z\xBC\xAF", "a 7-Zip archive", "unpack it"},
        {0, "Rar!\x1A", "a RAR archive", "unpack it"},
        {0, "\xFF\xD8\xFF", picture, use_ocr},
        {0, "\x89PNG", picture, use_ocr},
        {4, "ftyphei", picture, use_ocr},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (has_magic(start, formats[i].offset, formats[i].magic))
            return refuse_format(formats[i].what, formats[i].remedy, err);
    if (has_magic(start, TAR_MAGIC_OFFSET, "ustar") && start.at[TAR_MAGIC_OFFSET - 1] == '\0')
        return refuse_format("a tar archive", "unpack it", err);
    return HLD_OK;
}

/* Microsoft's compound files hold both the old formats and the new ones when encrypted. */
static hld_status refuse_compound_file(slice ending, hld_error *err)
{
    if (is_listed(ending, "docx|docm|xlsx|xlsm"))
        return fail(err, HLD_ERR_INPUT,
                    "encrypted with a password, or an old Office file under a new name; open it "
                    "and save a copy without a password");
    if (is_listed(ending, "xls"))
        return refuse_format("an old Excel workbook", "save it as XLSX or CSV", err);
    return refuse_format(is_listed(ending, "doc") ? "an old Word document" : "an old Office file",
                         "save it as DOCX or PDF", err);
}

hld_status sniff_container(file_container *out, const char *path, slice start, hld_error *err)
{
    slice ending = ending_of(path);
    bool is_zip = has_magic(start, 0, "PK\3\4");
    *out = is_zip ? CONTAINER_ZIP : CONTAINER_NONE;
    /* A mail or web server may have left something before a PDF's header. */
    size_t reach = !is_zip && is_listed(ending, "pdf") ? PDF_HEADER_REACH : 1;
    for (size_t i = 0; i < reach; i++)
        *out = has_magic(start, i, "%PDF") ? CONTAINER_PDF : *out;
    if (has_magic(start, 0, "PK\5\6"))
        return fail(err, HLD_ERR_INPUT, "the zip holds no files");
    if (has_magic(start, 0, "\xD0\xCF\x11\xE0"))
        return refuse_compound_file(ending, err);
    return *out == CONTAINER_NONE ? refuse_by_magic(start, err) : HLD_OK;
}

static hld_status refuse_by_name(slice ending, slice start, hld_error *err)
{
    if (is_listed(ending, "pdf|docx|docm|odt|xlsx|xlsm|zip|parquet"))
        return fail(err, HLD_ERR_INPUT,
                    "damaged, or not the .%.*s file that its name says; ask for a new copy",
                    (int)ending.n, ending.at);
    if (is_listed(ending, "gdoc|gsheet"))
        return refuse_format("a link to a Google document", "download the document as DOCX or XLSX",
                             err);
    if (is_listed(ending, "eml|mht|mhtml") || starts_with(start, "MIME-Version:"))
        return refuse_format("a mail message or web archive", "save it as DOCX, PDF or text", err);
    if (is_listed(ending, "xml") || starts_with(start, "<?xml"))
        return refuse_format("an XML file", "save it as DOCX, ODT or text", err);
    return HLD_OK;
}

slice without_comments(slice text)
{
    text = slice_trim(without_byte_order_mark(text));
    while (starts_with(text, "#") || starts_with(text, "//")) {
        slice_take(&text, '\n');
        text = slice_trim(text);
    }
    return text;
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
    json_splitter splitter = {};
    size_t end = 0;
    if (!json_value_ends(&splitter, after_bracket, &end))
        return false;
    slice rest = after_bracket;
    slice first = slice_trim(slice_cut(&rest, end));
    char next = take_mark(&rest), after = take_mark(&rest);
    return first.n > 1 && first.at[first.n - 1] == '"' &&
           (next == ',' ? after == '"' : next == ']' && !after);
}

/* Whether an object goes on after its first line, rather than being a row that is broken. */
static file_layout layout_of_objects(slice start, bool named_json, bool whole)
{
    json_splitter splitter = {};
    size_t end = 0;
    slice rest = start, line = slice_trim(slice_take(&rest, '\n'));
    if (json_value_ends(&splitter, line, &end))
        return LAYOUT_JSON_LINES;
    char last = line.at[line.n - 1], next = take_mark(&rest);
    if (!next)
        return !whole ? LAYOUT_UNDECIDED : named_json ? LAYOUT_JSON_VALUES : LAYOUT_JSON_LINES;
    return next != '{' || last == '[' || last == ':' ? LAYOUT_JSON_VALUES : LAYOUT_JSON_LINES;
}

/* Rows behind a first line that is broken. */
static bool has_rows_after_first_line(slice start)
{
    slice_take(&start, '\n');
    return starts_with(start, "{\"");
}

/* Prose may open with a bracket too, as in "[Intro]". Only rows need an answer before the end. */
static file_layout layout_of(slice start, bool named_lines, bool named_json, bool whole)
{
    slice body = without_comments(start), after_first = body;
    char first = take_mark(&after_first);
    slice rest = after_first;
    char second = take_mark(&rest);
    if (!second && !whole)
        return LAYOUT_UNDECIDED;
    if (first == '[' && (second == '{' || (second == ']' && rest.n == 0) || named_json ||
                         (second == '"' && !named_lines && holds_strings(after_first))))
        return LAYOUT_JSON_ARRAY;
    if (first == '{' && (second == '"' || second == '\'' || second == '}'))
        return layout_of_objects(body, named_json, whole);
    if (named_lines || named_json || has_rows_after_first_line(start))
        return LAYOUT_JSON_LINES;
    return whole ? LAYOUT_TEXT : LAYOUT_UNDECIDED;
}

/* A first line such as "id,text". */
static bool starts_with_header(slice start, const char *text_field)
{
    slice line = slice_take(&start, '\n');
    for (const char *separator = ",;\t"; *separator && line.n < MAX_HEADER_BYTES; separator++) {
        bool has_text = false, has_phrase = false;
        size_t n_cells = 0;
        for (slice rest = line; rest.n > 0; n_cells++) {
            slice cell = slice_trim(slice_take(&rest, *separator));
            if (cell.n > 1 && cell.at[0] == '"' && cell.at[cell.n - 1] == '"')
                cell = (slice){cell.at + 1, cell.n - 2};
            bool is_text = slice_is_any_case(cell, text_field);
            has_text |= is_text;
            has_phrase |= !is_text && cell.n > 0 && memchr(cell.at, ' ', cell.n);
        }
        if (has_text && !has_phrase && n_cells > 1)
            return true;
    }
    return false;
}

static bool is_web_page(slice start)
{
    while (starts_with(start, "<?xml") || starts_with(start, "<!--")) {
        slice_take(&start, '>');
        start = slice_trim(start);
    }
    return starts_with(start, "<!doctype html") || starts_with(start, "<html") ||
           starts_with(start, "<head>");
}

hld_status sniff_layout(file_layout *layout, const char *path, slice start, bool whole,
                        const char *text_field, hld_error *err)
{
    slice ending = ending_of(path), ink = slice_trim(start);
    *layout = LAYOUT_UNDECIDED;
    if (whole && ink.n == 0 && strcmp(path, "-") != 0)
        return fail(err, HLD_ERR_INPUT, "the file is empty; ask for a new copy");
    whole = whole || start.n >= MAX_SNIFFED_BYTES;
    start.n = MIN(start.n, MAX_SNIFFED_BYTES);
    file_layout found =
        layout_of(start, is_listed(ending, "jsonl|ndjson"), is_listed(ending, "json"), whole);
    if (found == LAYOUT_UNDECIDED)
        return HLD_OK;
    if (starts_with(ink, "{\\rtf"))
        found = LAYOUT_RTF;
    else if (is_web_page(ink) || is_listed(ending, "html|htm|xhtml"))
        found = LAYOUT_HTML;
    else if (is_listed(ending, "csv|tsv|tab") ||
             (found == LAYOUT_TEXT &&
              (starts_with_header(start, text_field) || looks_like_table(start))))
        found = LAYOUT_TABLE;
    else
        TRY(refuse_by_name(ending, ink, err));
    /* One row with a NUL in it should not cost the others, so only the first bytes count there. */
    if (memchr(start.at, '\0', found == LAYOUT_TEXT ? start.n : MIN(start.n, 2)))
        return fail(err, HLD_ERR_INPUT,
                    "holds NUL bytes, so it is not text; if it is UTF-16 without a byte-order "
                    "mark, pass --encoding utf-16le");
    *layout = found;
    return HLD_OK;
}
