#include "formats/table_layout.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"
#include "base/string_set.h"
#include "formats/missing_field.h"
#include "text/ascii.h"
#include "text/normalise.h"
#include "text/words.h"

#define MOST_ROWS_ABOVE_HEADER 30
#define MOST_COLUMNS 1024 /* That are searched for prose. */
#define FEWEST_PROSE_WORDS 8
#define ESSAY_WORDS 50

static void split(csv_rows *rows, const table_layout *layout, slice sample, bool whole)
{
    csv_rows_start(rows, layout->delimiter, layout->quoted);
    csv_rows_feed(rows, sample);
    if (whole)
        csv_rows_finish(rows);
    if (rows->cells.failed)
        rows->rows.n = 0;
}

static size_t count_named(size_t *column, slice cells, const char *name)
{
    size_t n = 0;
    for (size_t i = 0; cells.n > 0; i++)
        if (slice_is_any_case(slice_trim(slice_take(&cells, '\0')), name) && n++ == 0)
            *column = i;
    return n;
}

static size_t most_words(const csv_rows *rows, const csv_row *row)
{
    size_t most = 0;
    for (slice cells = csv_row_cells(rows, row); cells.n > 0;) {
        size_t n = count_words_of_any_script(slice_take(&cells, '\0'));
        most = MAX(most, n);
    }
    return most;
}

/* The first row that names the column, unless that is a title and a fuller row does too. Among the
 * data, "Text" is a value like any other. */
static const csv_row *find_named_header(const csv_rows *rows, const char *name)
{
    const csv_row *found = nullptr;
    size_t fullest = 0;
    for (size_t i = 0, column; i < MIN(rows->rows.n, MOST_ROWS_ABOVE_HEADER); i++) {
        const csv_row *row = &rows->rows.at[i];
        size_t words = row->n_filled > 1 ? most_words(rows, row) : 0;
        if (row->n_filled <= fullest && words >= FEWEST_PROSE_WORDS)
            break;
        if (words < ESSAY_WORDS && count_named(&column, csv_row_cells(rows, row), name) > 0 &&
            (!found || (found->n_filled == 1 && row->n_filled > 1)))
            found = row;
        fullest = MAX(fullest, row->n_filled);
    }
    return found;
}

/* The right delimiter shows the header, and gives many rows in turn the same width. */
static size_t rate_delimiter(const csv_rows *rows, const char *name)
{
    const csv_row *header = find_named_header(rows, name);
    size_t rating = 0, n_even = 0;
    for (size_t i = 1; i < rows->rows.n; i++) {
        const csv_row *row = &rows->rows.at[i];
        if (!row->fault && row->n_cells > 1 && row->n_cells == row[-1].n_cells) {
            rating += 8 + MIN(row->n_cells, 8);
            n_even += 1 + (n_even == 0);
        }
    }
    /* One that leaves the header whole is only cutting up the texts. */
    if (header)
        return header->n_cells > 1 ? SIZE_MAX / 2 + rating : 0;
    if (rows->rows.at[0].n_cells > 1 && !rows->rows.at[0].fault)
        return rating + 1;
    return 2 * n_even >= rows->rows.n ? rating : 0;
}

static void choose_delimiter(table_layout *layout, slice sample, bool whole, const char *name)
{
    size_t best = 0;
    layout->delimiter = NO_DELIMITER;
    for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
        table_layout trial = {.delimiter = *delimiter, .quoted = true};
        csv_rows rows;
        split(&rows, &trial, sample, whole);
        /* Most programs that write tabs quote nothing, so a text may open with a quotation. */
        for (size_t i = 0; *delimiter == '\t' && trial.quoted && i < rows.rows.n; i++)
            trial.quoted = !rows.rows.at[i].fault;
        if (!trial.quoted) {
            csv_rows_free(&rows);
            split(&rows, &trial, sample, whole);
        }
        size_t rating = rows.rows.n > 0 ? rate_delimiter(&rows, name) : 0;
        if (rating > best) {
            best = rating;
            *layout = trial;
        }
        csv_rows_free(&rows);
    }
}

static size_t widest_row(const csv_rows *rows)
{
    size_t n = 0;
    for (size_t i = 0; i < rows->rows.n; i++)
        n = MAX(n, rows->rows.at[i].fault ? 0 : rows->rows.at[i].n_filled);
    return n;
}

typedef struct {
    size_t n_cells, n_essays, n_repeated_essays;
    double mean_words;
} column_measures;

/* Leaves out titles. columns: [MOST_COLUMNS] */
static void measure_columns(column_measures *columns, const csv_rows *rows)
{
    size_t least_filled = MIN(widest_row(rows), 2);
    string_set seen = {};
    bool is_first = true;
    for (size_t i = 0; i < rows->rows.n; i++) {
        const csv_row *row = &rows->rows.at[i];
        if (row->fault || row->n_filled < least_filled)
            continue;
        slice cells = csv_row_cells(rows, row);
        for (size_t column = 0; cells.n > 0 && column < MOST_COLUMNS; column++) {
            slice cell = slice_take(&cells, '\0');
            size_t n = count_words_of_any_script(cell), n_seen = string_set_count(&seen);
            if (n == 0 || (is_first && n < ESSAY_WORDS))
                continue;
            column_measures *c = &columns[column];
            uint64_t key = hash_bytes(cell.at, cell.n) + column;
            uint32_t number;
            c->n_essays += n >= ESSAY_WORDS;
            c->n_repeated_essays +=
                n >= ESSAY_WORDS &&
                string_set_add(&seen, (slice){(char *)&key, sizeof key}, &number) &&
                number < n_seen;
            c->mean_words += ((double)n - c->mean_words) / (double)++c->n_cells;
        }
        is_first = false;
    }
    string_set_free(&seen);
}

/* Beside texts long enough for a verdict, titles are no rival, nor is a prompt that rows share. */
static size_t find_prose_columns(size_t found[2], const column_measures *columns)
{
    size_t n = 0;
    for (size_t pass = 0; pass < 2 && n == 0; pass++) {
        for (size_t i = 0; i < MOST_COLUMNS && n < 2; i++) {
            const column_measures *c = &columns[i];
            if (pass == 0 ? 2 * c->n_repeated_essays < c->n_essays
                          : c->mean_words >= FEWEST_PROSE_WORDS)
                found[n++] = i;
        }
    }
    return n;
}

static bool most_rows_are_fuller(const csv_rows *rows, size_t first, size_t n_filled)
{
    size_t n = 0;
    for (size_t i = first; i < rows->rows.n; i++)
        n += rows->rows.at[i].n_filled > n_filled;
    return 2 * n > rows->rows.n - first;
}

/* The first of the fullest rows above the first text; null if the texts start at once. A survey's
 * header may be a whole question, so only a length near the usual one marks a text. */
static const csv_row *find_unnamed_header(const csv_rows *rows, size_t column, double usual_words)
{
    const csv_row *found = nullptr;
    size_t least_filled = MIN(widest_row(rows), 2), best = 0;
    for (size_t i = 0; i < MIN(rows->rows.n, MOST_ROWS_ABOVE_HEADER); i++) {
        const csv_row *row = &rows->rows.at[i];
        slice cells = csv_row_cells(rows, row);
        if (row->n_filled < least_filled)
            continue;
        if (usual_words > 0 && (double)count_words_of_any_script(cell_at(cells, column)) >=
                                   MIN(MAX(usual_words / 3, FEWEST_PROSE_WORDS), ESSAY_WORDS))
            break;
        /* A data frame's index has no name. */
        size_t fullness = row->n_filled + (cell_at(cells, 0).n == 0);
        if (fullness > best) {
            best = fullness;
            found = row;
        }
        /* So that a row of data with a remark beside it does not pass for the header. */
        if (!most_rows_are_fuller(rows, i + 1, best))
            break;
    }
    return found;
}

/* A column with no name, or with one that is taken, goes by its number. */
static void name_columns(table_layout *layout, const csv_rows *rows, const csv_row *header)
{
    slice cells = header ? csv_row_cells(rows, header) : (slice){};
    layout->first_row = header ? header->number + 1 : 0;
    layout->n_columns = header ? header->n_cells : 0;
    for (size_t i = 0; layout->is_sheet && i < rows->rows.n; i++)
        layout->n_columns = MAX(layout->n_columns, rows->rows.at[i].n_cells);
    for (size_t i = 0; !layout->is_sheet && !header && i < rows->rows.n; i++) {
        if (rows->rows.at[i].n_cells > 1 && layout->n_columns <= 1)
            layout->first_row = rows->rows.at[i].number;
        layout->n_columns = layout->n_columns > 1 ? layout->n_columns : rows->rows.at[i].n_cells;
    }
    string_set taken = {};
    for (size_t i = 0; i < layout->n_columns; i++) {
        slice name = slice_trim(slice_take(&cells, '\0'));
        size_t n_taken = string_set_count(&taken);
        uint32_t number;
        if (name.n > 0 && string_set_add(&taken, name, &number) && number == n_taken)
            buffer_add(&layout->names, name.at, name.n);
        else
            buffer_printf(&layout->names, "column %zu", i + 1);
        buffer_putc(&layout->names, '\0');
    }
    string_set_free(&taken);
}

static hld_status fail_no_column(table_layout *layout, const char *name, hld_error *err)
{
    buffer list = {};
    for (slice rest = buffer_slice(&layout->names); rest.n > 0;)
        list_field(&list, slice_take(&rest, '\0').at);
    layout->lacks_texts = true;
    return fail_missing_field(name, &list, true, err);
}

static hld_status fail_rivals(const table_layout *layout, const size_t columns[2], hld_error *err)
{
    slice names = buffer_slice(&layout->names);
    return fail(err, HLD_ERR_INPUT,
                "the texts may be in the column \"%.60s\" or in \"%.60s\"; name one with "
                "--text-field",
                cell_at(names, columns[0]).at, cell_at(names, columns[1]).at);
}

static hld_status fail_too_wide(hld_error *err)
{
    return fail(err, HLD_ERR_INPUT,
                "over the limit of %d columns or %zu KiB for a table's first row; keep the "
                "columns that matter",
                MAX_COLUMNS, TABLE_SAMPLE_BYTES >> 10);
}

static hld_status choose_columns(table_layout *layout, const csv_rows *rows, const char *name,
                                 hld_error *err)
{
    column_measures measures[MOST_COLUMNS] = {};
    size_t columns[2] = {}, n_prose = 0;
    const csv_row *header = find_named_header(rows, name);
    bool is_named = header != nullptr;
    if (!is_named) {
        measure_columns(measures, rows);
        n_prose = find_prose_columns(columns, measures);
        header =
            find_unnamed_header(rows, columns[0], n_prose ? measures[columns[0]].mean_words : 0);
    }
    for (size_t i = 0; i < MIN(rows->rows.n, MOST_ROWS_ABOVE_HEADER); i++)
        if ((!header || header == &rows->rows.at[i]) && rows->rows.at[i].n_cells > MAX_COLUMNS)
            return fail_too_wide(err);
    name_columns(layout, rows, header);
    if (layout->names.failed)
        return fail_memory(err);
    for (slice rest = buffer_slice(&layout->names); rest.n > 0;)
        if (check_utf8(slice_take(&rest, '\0'), nullptr) != HLD_OK)
            return fail(err, HLD_ERR_INPUT,
                        "the table is not in UTF-8; save it as \"CSV UTF-8\", or name its "
                        "encoding with --encoding");
    if (is_named && count_named(&columns[0], csv_row_cells(rows, header), name) > 1)
        return fail(err, HLD_ERR_INPUT,
                    "two columns are named \"%s\"; rename one, or name another with --text-field",
                    name);
    if (count_named(&layout->text_column, buffer_slice(&layout->names), name) > 0)
        return HLD_OK;
    if (n_prose == 0 || columns[0] >= layout->n_columns ||
        strcmp(name, options_or_defaults(nullptr)->text_field) != 0)
        return fail_no_column(layout, name, err);
    layout->text_column = columns[0];
    return n_prose > 1 ? fail_rivals(layout, columns, err) : HLD_OK;
}

hld_status find_table_layout(table_layout *layout, slice sample, bool whole, const char *text_field,
                             hld_error *err)
{
    layout->quoted = true;
    layout->delimiter = ',';
    if (!layout->is_sheet)
        choose_delimiter(layout, sample, whole, text_field);
    csv_rows rows;
    split(&rows, layout, sample, whole);
    hld_status status = rows.cells.failed ? fail_memory(err)
                        : !whole && rows.rows.n == 0 && rows.within_row && !layout->is_sheet
                            ? fail_too_wide(err)
                            : choose_columns(layout, &rows, text_field, err);
    csv_rows_free(&rows);
    return status;
}

/* A title would have a space after its comma, and a form a colon before its tab. */
static bool could_be_header(slice line, char delimiter)
{
    const char *first = memchr(line.at, delimiter, line.n);
    return first && first > line.at && first + 1 < line.at + line.n && is_letter(line.at[0]) &&
           is_alphanumeric(first[-1]) && !is_blank(first[1]);
}

bool looks_like_table(slice sample)
{
    slice rest = sample, line = slice_take(&rest, '\n');
    bool found = false;
    for (const char *delimiter = "\t;,"; *delimiter && !found; delimiter++) {
        if (!could_be_header(line, *delimiter))
            continue;
        csv_rows rows;
        /* The sample may end within a row, so only those with a line break after them count. */
        split(&rows, &(table_layout){.delimiter = *delimiter, .quoted = true}, sample, false);
        const csv_row *all = rows.rows.at;
        size_t n = 0, longest = 0;
        for (; n < rows.rows.n && !all[n].fault && all[n].n_cells == all->n_cells; n++) {
            size_t words = most_words(&rows, &all[n]);
            longest = MAX(longest, words);
        }
        found = n == rows.rows.n && n > 2 && longest >= ESSAY_WORDS &&
                most_words(&rows, all) < ESSAY_WORDS;
        csv_rows_free(&rows);
    }
    return found;
}
