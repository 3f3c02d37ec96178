#include "formats/xlsx.h"

#include "base/error.h"
#include "formats/csv_rows.h"
#include "formats/relationships.h"
#include "formats/surrogates.h"
#include "formats/xml.h"
#include "text/ascii.h"
#include "text/unicode.h"

#define MAX_SHEETS 1000
#define MAX_ROWS 1048576
#define MAX_SHEET_BYTES (4 * HLD_MAX_TEXT_BYTES)
#define ESCAPE_SIZE (sizeof "_x000D_" - 1)

/* Strings one after another, each with a terminator. */
typedef struct {
    buffer bytes;
    ARRAY(size_t) starts;
} string_list;

struct workbook {
    archive *package;
    relationships related;
    string_list sheets; /* Each one's name, then its relationship. */
    string_list shared;

    buffer value; /* Of the string or cell under way. */
    bool in_value, is_shared, is_boolean;
    buffer *csv;
    size_t n_counted; /* Of the CSV's bytes, against what the package may swell to. */
    hld_error fault;  /* Of the sheet under way. */
    size_t row, column, next_column, cell_column;
};

static void add_string(string_list *list, slice string)
{
    list->bytes.failed |= !array_push(&list->starts, list->bytes.n);
    buffer_add(&list->bytes, string.at, string.n);
    buffer_putc(&list->bytes, '\0');
}

static const char *string_at(const string_list *list, size_t i)
{
    return i < list->starts.n ? list->bytes.at + list->starts.at[i] : "";
}

static bool start_in_workbook(void *context, const char *name, const char **attributes)
{
    workbook *book = context;
    const char *state = xml_attribute(attributes, "state");
    if (xml_is(name, "sheet") && (!*state || xml_is(state, "visible"))) {
        add_string(&book->sheets, slice_of(xml_attribute(attributes, "name")));
        add_string(&book->sheets, slice_of(xml_attribute(attributes, "id")));
    }
    return true;
}

static void on_text(void *context, slice text)
{
    workbook *book = context;
    if (book->in_value)
        buffer_add(&book->value, text.at, text.n);
}

/* "BC12" gives 54; `otherwise` where the cell does not say. */
static size_t column_of(const char *reference, size_t otherwise)
{
    size_t column = 0;
    for (; is_upper(*reference) && column <= MAX_COLUMNS; reference++)
        column = 26 * column + (size_t)(*reference - 'A') + 1;
    return MIN(column > 0 ? column - 1 : otherwise, MAX_COLUMNS - 1);
}

static void start_row(workbook *book, const char **attributes)
{
    /* Blank rows are kept, so that a message can give the number that Excel shows. */
    size_t number = strtoul(xml_attribute(attributes, "r"), nullptr, 10);
    for (; book->row + 1 < MIN(number, MAX_ROWS); book->row++)
        buffer_putc(book->csv, '\n');
    book->column = book->next_column = book->cell_column = 0;
}

static bool on_start(void *context, const char *name, const char **attributes)
{
    workbook *book = context;
    book->in_value = xml_is(name, "t") || xml_is(name, "v");
    if (xml_is(name, "si") || xml_is(name, "is") || xml_is(name, "c"))
        book->value.n = 0;
    if (xml_is(name, "c")) {
        const char *type = xml_attribute(attributes, "t");
        book->is_shared = xml_is(type, "s");
        book->is_boolean = xml_is(type, "b");
        book->cell_column = column_of(xml_attribute(attributes, "r"), book->cell_column);
    } else if (xml_is(name, "row") && book->csv) {
        start_row(book, attributes);
    }
    /* rPh is a reading above a word. */
    return !book->fault.code && !xml_is(name, "rPh") && !xml_is(name, "extLst");
}

/* The code unit that Excel writes as "_x000D_", or -1. */
static int32_t escaped_unit(const char *at)
{
    int32_t unit = at[0] == '_' && at[1] == 'x' ? hexadecimal_unit(at + 2) : -1;
    return unit >= 0 && at[6] == '_' ? unit : -1;
}

/* The character at `*text`, which it moves past. What spells no character is taken as it is. */
static int32_t take_character(const char **text)
{
    int32_t unit = escaped_unit(*text);
    int32_t low = is_high_surrogate(unit) ? escaped_unit(*text + ESCAPE_SIZE) : 0;
    if (is_low_surrogate(low)) {
        *text += 2 * ESCAPE_SIZE;
        return join_surrogates(unit, low);
    }
    if (unit <= 0 || is_high_surrogate(unit) || is_low_surrogate(unit))
        return *(*text)++;
    *text += ESCAPE_SIZE;
    return unit;
}

static void add_quoted(buffer *csv, const char *text)
{
    buffer_putc(csv, '"');
    for (size_t n; n = strcspn(text, "\"_"), buffer_add(csv, text, n), *(text += n);) {
        int32_t character = take_character(&text);
        utf8_append(csv, character);
        if (character == '"')
            buffer_putc(csv, '"');
    }
    buffer_putc(csv, '"');
}

/* Cells that share a string, or stand far to the right, take few bytes and give many. */
static hld_status check_size(workbook *book, hld_error *err)
{
    size_t n_new = book->csv->n - book->n_counted;
    book->n_counted += n_new;
    TRY(archive_count_rows(book->package, n_new, err));
    if (book->csv->n > MAX_SHEET_BYTES)
        return fail(err, HLD_ERR_INPUT, "a sheet of over %zu MiB of text; save it as CSV",
                    MAX_SHEET_BYTES >> 20);
    return HLD_OK;
}

static hld_status add_cell(workbook *book, hld_error *err)
{
    const char *text = buffer_string(&book->value);
    if (book->is_shared && *text)
        text = string_at(&book->shared, strtoul(text, nullptr, 10));
    if (book->is_boolean && *text)
        text = *text == '1' || *text == 't' ? "TRUE" : "FALSE";
    if (!*text || book->cell_column < book->next_column)
        return HLD_OK;
    for (; book->column < book->cell_column; book->column++)
        buffer_putc(book->csv, ',');
    add_quoted(book->csv, text);
    book->next_column = book->column + 1;
    return check_size(book, err);
}

static void on_end(void *context, const char *name)
{
    workbook *book = context;
    book->in_value = false;
    if (xml_is(name, "si") && !book->csv) {
        add_string(&book->shared, buffer_slice(&book->value));
    } else if (xml_is(name, "c") && book->csv && !book->fault.code) {
        add_cell(book, &book->fault);
        book->cell_column++;
    } else if (xml_is(name, "row") && book->csv) {
        buffer_putc(book->csv, '\n');
        book->row++;
    }
}

static hld_status read_workbook(workbook *book, hld_error *err)
{
    char part[MAX_PART_NAME];
    TRY(read_main_relationships(&book->related, part, book->package, "xl/workbook.xml", err));
    TRY(xml_read_part(book->package, part,
                      &(xml_handler){start_in_workbook, nullptr, nullptr, book}, err));
    if (workbook_count(book) > MAX_SHEETS)
        return fail(err, HLD_ERR_INPUT, "a workbook of over %d sheets; split it", MAX_SHEETS);
    if (part_by_type(part, &book->related, "sharedStrings"))
        TRY(xml_read_part(book->package, part, &(xml_handler){on_start, on_end, on_text, book},
                          err));
    return book->sheets.bytes.failed || book->shared.bytes.failed ? fail_memory(err) : HLD_OK;
}

hld_status workbook_open(workbook **out, archive *package, hld_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_memory(err);
    (*out)->package = package;
    hld_status status = read_workbook(*out, err);
    if (status != HLD_OK) {
        workbook_close(*out);
        *out = nullptr;
    }
    return status;
}

void workbook_close(workbook *book)
{
    if (!book)
        return;
    buffer_free(&book->sheets.bytes);
    free(book->sheets.starts.at);
    buffer_free(&book->shared.bytes);
    free(book->shared.starts.at);
    buffer_free(&book->value);
    relationships_free(&book->related);
    free(book);
}

size_t workbook_count(const workbook *book)
{
    return book->sheets.starts.n / 2;
}

const char *workbook_sheet_name(const workbook *book, size_t sheet)
{
    return string_at(&book->sheets, 2 * sheet);
}

hld_status workbook_sheet_as_csv(buffer *out, workbook *book, size_t sheet, hld_error *err)
{
    char part[MAX_PART_NAME];
    bool found = part_by_id(part, &book->related, string_at(&book->sheets, 2 * sheet + 1));
    out->n = book->row = book->n_counted = 0;
    book->csv = out;
    book->fault.code = HLD_OK;
    TRY(xml_read_part(book->package, found ? part : "a sheet",
                      &(xml_handler){on_start, on_end, on_text, book}, err));
    if (book->fault.code)
        return fail(err, book->fault.code, "%s", book->fault.message);
    return out->failed || book->value.failed ? fail_memory(err) : check_size(book, err);
}
