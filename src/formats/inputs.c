#include "formats/inputs.h"

#include "base/error.h"
#include "base/options.h"
#include "formats/expansion.h"
#include "formats/package.h"
#include "formats/sniff.h"
#include "formats/table_layout.h"
#include "formats/walk.h"
#include "formats/xlsx.h"

/* What opening a member counts as, so that empty ones cannot be multiplied without end. */
#define BYTES_FOR_OPENING 4096

/* An open file. Each but the innermost is a zip or a workbook, and holds the next. */
typedef struct {
    input_stream *stream;
    buffer bytes; /* The whole of a package that cannot be read in place, or of a sheet. */
    uint64_t size;
    size_t path_length;
    archive *zip;
    workbook *book;
    size_t next_member, n_opened;
} level;

struct input_list {
    input_walk walk;
    const hld_job *job;
    const hld_options *options;
    size_t n_files_opened;
    bool digests;

    level levels[MAX_ZIP_DEPTH + 2];
    size_t depth; /* The number of levels in use. */
    buffer path;
    uint64_t finished_bytes;
    uint64_t unpacked_bytes; /* From the outermost file, at every depth. */
};

input_list *input_list_new(const hld_job *job, bool digests)
{
    input_list *list = calloc(1, sizeof *list);
    if (list) {
        list->walk = (input_walk){.inputs = job->inputs, .n_inputs = job->n_inputs};
        list->job = job;
        list->options = options_or_defaults(job->options);
        list->digests = digests;
    }
    return list;
}

static uint64_t position_in(const level *l)
{
    if (l->zip)
        return l->size / (archive_count(l->zip) + 1) * MIN(l->next_member, archive_count(l->zip));
    return l->stream ? stream_position(l->stream) : 0;
}

uint64_t input_list_position(const input_list *list)
{
    return list->finished_bytes + (list->depth > 0 ? position_in(&list->levels[0]) : 0);
}

static void close_level(input_list *list)
{
    level *l = &list->levels[--list->depth];
    if (list->depth == 0)
        list->finished_bytes += MAX(l->size, position_in(l));
    list->unpacked_bytes += BYTES_FOR_OPENING + (l->stream ? stream_yield(l->stream) : 0);
    list->unpacked_bytes += l->book ? archive_bytes_made(l->zip) : 0;
    workbook_close(l->book);
    archive_close(l->zip);
    stream_close(l->stream);
    buffer_free(&l->bytes);
    *l = (level){};
}

void input_list_free(input_list *list)
{
    if (!list)
        return;
    while (list->depth > 0)
        close_level(list);
    walk_close(&list->walk);
    buffer_free(&list->path);
    free(list);
}

/* With null for a name, the file goes by its container's. */
static level *add_level(input_list *list, const char *name)
{
    list->path.n = list->depth > 0 ? list->levels[list->depth - 1].path_length : 0;
    if (name)
        buffer_printf(&list->path, "%s%s", list->depth > 0 ? "/" : "", name);
    level *l = &list->levels[list->depth++];
    l->path_length = list->path.n;
    return l;
}

/* A zip is read from its end, so one that is not a plain file is first taken into memory. */
static hld_status open_zip(level *l, bool digests, hld_error *err)
{
    int fd = stream_regular_file(l->stream, &l->size);
    if (fd >= 0)
        return archive_open_file(&l->zip, fd, l->size, err);
    for (bool ended = false; !ended;) {
        TRY(stream_read(&l->bytes, l->stream, &ended, err));
        if (l->bytes.n > MAX_FILE_BYTES)
            return fail(
                err, HLD_ERR_INPUT,
                "over the limit of %zu MiB for a zip that is not a file of its own; unpack it",
                MAX_FILE_BYTES >> 20);
    }
    l->size = stream_position(l->stream);
    stream_close(l->stream);
    TRY(stream_open(&l->stream,
                    &(stream_source){.bytes = buffer_slice(&l->bytes), .digest = digests}, err));
    stream_keep_bytes(l->stream);
    return archive_open(&l->zip, buffer_slice(&l->bytes), err);
}

static hld_status open_package(input_file *out, input_list *list, level *l, hld_error *err)
{
    package_kind kind;
    hld_status opened = open_zip(l, list->digests, err);
    list->unpacked_bytes += l->bytes.n;
    TRY(opened);
    TRY(recognise_package(&kind, l->zip, err));
    for (size_t i = 0; kind != PACKAGE_ZIP && kind != PACKAGE_XLSX && i < archive_count(l->zip);
         i++)
        list->unpacked_bytes += MIN(archive_unpacked_size(l->zip, i), HLD_MAX_TEXT_BYTES);
    if (kind == PACKAGE_XLSX)
        return workbook_open(&l->book, l->zip, err);
    if (kind == PACKAGE_ZIP && list->depth > MAX_ZIP_DEPTH)
        return fail(err, HLD_ERR_INPUT, "zips within zips, over %d deep; unpack them",
                    MAX_ZIP_DEPTH);
    if (kind != PACKAGE_ZIP) {
        out->reader = kind == PACKAGE_DOCX ? read_docx : read_odt;
        archive_close(l->zip);
        l->zip = nullptr;
    }
    return HLD_OK;
}

static hld_status open_source(input_file *out, input_list *list, stream_source source,
                              hld_error *err)
{
    level *l = &list->levels[list->depth - 1];
    source.encoding = list->options->encoding;
    source.digest = list->digests;
    source.outer_size = list->levels[0].size;
    TRY(stream_open(&l->stream, &source, err));
    file_container container;
    TRY(sniff_container(&container, buffer_string(&list->path), stream_peek(l->stream), err));
    if (container != CONTAINER_NONE)
        stream_keep_bytes(l->stream);
    if (container == CONTAINER_PDF)
        out->reader = read_pdf;
    return container == CONTAINER_ZIP ? open_package(out, list, l, err) : HLD_OK;
}

/* Each of the three below adds a level, and sets the file's fault. False if there are no more. */
static bool open_input(input_file *out, input_list *list)
{
    stream_source source = {.path = walk_next(&list->walk, &out->fault)};
    const char *name = source.path;
    if (!name && list->n_files_opened < list->job->n_files) {
        const hld_file *file = &list->job->files[list->n_files_opened++];
        name = file->name;
        source.bytes = (slice){file->bytes, file->len};
    }
    if (!name)
        return false;
    list->unpacked_bytes = 0;
    add_level(list, name);
    if (out->fault.code == HLD_OK)
        open_source(out, list, source, &out->fault);
    return true;
}

/* Folders, and whatever has litter in its path. */
static bool is_passed_over(const char *name)
{
    slice rest = slice_of(name);
    bool passed = rest.n == 0 || rest.at[rest.n - 1] == '/';
    while (rest.n > 0 && !passed) {
        slice part = slice_take(&rest, '/');
        passed = !slice_is(part, ".") && !slice_is(part, "..") && is_litter(part);
    }
    return passed;
}

static bool open_member(input_file *out, input_list *list, level *l)
{
    size_t n = archive_count(l->zip);
    while (l->next_member < n && is_passed_over(archive_name(l->zip, l->next_member)))
        l->next_member++;
    if (l->next_member >= n && l->n_opened > 0)
        return false;
    l->n_opened++;
    size_t member = l->next_member++;
    add_level(list, member < n ? archive_name(l->zip, member) : nullptr);
    if (member >= n)
        set_error(&out->fault, HLD_ERR_INPUT, "the zip holds no files");
    else if (archive_select(l->zip, member, &out->fault) == HLD_OK)
        open_source(out, list, (stream_source){.read = archive_read, .context = l->zip},
                    &out->fault);
    return true;
}

static bool lacks_texts(slice sheet, const char *text_field)
{
    table_layout layout = {.is_sheet = true};
    slice sample = {sheet.at, MIN(sheet.n, TABLE_SAMPLE_BYTES)};
    find_table_layout(&layout, sample, sample.n == sheet.n, text_field, nullptr);
    buffer_free(&layout.names);
    return layout.lacks_texts;
}

/* Passes over the sheets without texts, but where all are so, the first gives the reason. */
static bool open_sheet(input_file *out, input_list *list, level *l)
{
    size_t n = workbook_count(l->book);
    while (l->next_member < n || l->n_opened == 0) {
        bool is_last_resort = l->next_member >= n;
        size_t number = is_last_resort ? 0 : l->next_member++;
        level *sheet = add_level(list, n > 1 ? workbook_sheet_name(l->book, number) : nullptr);
        hld_status status = workbook_sheet_as_csv(&sheet->bytes, l->book, number, &out->fault);
        slice csv = buffer_slice(&sheet->bytes);
        if (status == HLD_OK && n > 1 && !is_last_resort &&
            lacks_texts(csv, list->options->text_field)) {
            close_level(list);
            continue;
        }
        if (status == HLD_OK)
            stream_open(&sheet->stream, &(stream_source){.bytes = csv}, &out->fault);
        out->is_sheet = true;
        l->n_opened++;
        return true;
    }
    return false;
}

/* Members may share their bytes or be packed twice, so each one's own ratio proves nothing. */
static bool refuse_bomb(input_file *out, input_list *list)
{
    if (list->levels[0].book ||
        !swells_too_far(list->unpacked_bytes, list->levels[0].size, FREE_ARCHIVE_BYTES))
        return false;
    while (list->depth > 1)
        close_level(list);
    list->path.n = list->levels[0].path_length;
    (void)fail_bomb(&out->fault, ", so the rest was not read; ask for a new copy");
    return true;
}

bool input_list_next(input_file *out, input_list *list)
{
    *out = (input_file){};
    if (list->depth > 0)
        close_level(list);
    for (;;) {
        level *l = list->depth > 0 ? &list->levels[list->depth - 1] : nullptr;
        if (!l && !open_input(out, list))
            return false;
        if (l && !refuse_bomb(out, list) && !(l->book ? open_sheet : open_member)(out, list, l)) {
            close_level(list);
            continue;
        }
        l = &list->levels[list->depth - 1];
        if (out->fault.code || !l->zip) {
            out->path = buffer_string(&list->path);
            out->stream = out->fault.code ? nullptr : l->stream;
            return true;
        }
    }
}
