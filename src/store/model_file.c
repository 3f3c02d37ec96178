#include "store/model_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/pages.h"
#include "store/layout.h"

#define MAGIC_SIZE (sizeof FORMAT_MAGIC - 1)
#define REMEDY "copy it again or retrain it"

/* No fitted number comes near this, and sums of such numbers stay finite. */
#define MAX_MAGNITUDE 1e12

size_t section_item_size(uint64_t type)
{
    static const size_t sizes[] = {[SECTION_TEXT] = 1, [SECTION_I8] = 1,  [SECTION_I16] = 2,
                                   [SECTION_U32] = 4,  [SECTION_F64] = 8, [SECTION_F32] = 4};
    return type < COUNT_OF(sizes) ? sizes[type] : 0;
}

/* Divides instead of multiplying, so no count can overflow the test. */
static bool section_fits(uint64_t offset, uint64_t count, uint64_t item_size, uint64_t file_size)
{
    return offset <= file_size && count <= (file_size - offset) / item_size;
}

static bool entry_is_sound(const char *entry, slice file)
{
    uint64_t type = load_u64(entry + ENTRY_TYPE);
    uint64_t offset = load_u64(entry + ENTRY_OFFSET);
    uint64_t count = load_u64(entry + ENTRY_COUNT);
    size_t item_size = section_item_size(type);
    if (entry[ENTRY_TYPE - 1] != '\0' || item_size == 0 || offset % SECTION_ALIGNMENT != 0 ||
        !section_fits(offset, count, item_size, file.n))
        return false;
    return type != SECTION_TEXT || (count > 0 && file.at[offset + count - 1] == '\0');
}

/* Reads no more than HEADER_SIZE of the bytes. */
static hld_status check_header(slice bytes, const char *path, hld_error *err)
{
    if (bytes.n < HEADER_SIZE || memcmp(bytes.at + HEADER_MAGIC, FORMAT_MAGIC, MAGIC_SIZE) != 0)
        return fail(err, HLD_ERR_MODEL, "%s is not an hld model file", path);
    uint64_t version = load_u64(bytes.at + HEADER_VERSION);
    if (version > FORMAT_VERSION)
        return fail(err, HLD_ERR_VERSION,
                    "%s has format %" PRIu64 " and this build reads up to %u; upgrade hld", path,
                    version, FORMAT_VERSION);
    uint64_t length = load_u64(bytes.at + HEADER_LENGTH);
    if (length != bytes.n)
        return fail(err, HLD_ERR_MODEL, "%s is damaged: it has %zu bytes, not %" PRIu64 "; " REMEDY,
                    path, bytes.n, length);
    return HLD_OK;
}

static hld_status check(slice bytes, const char *path, hld_error *err)
{
    TRY(check_header(bytes, path, err));
    uint64_t digest = hash_bytes(bytes.at + HEADER_SECTIONS, bytes.n - HEADER_SECTIONS);
    if (load_u64(bytes.at + HEADER_VERSION) == 0 || digest != load_u64(bytes.at + HEADER_DIGEST))
        return fail(err, HLD_ERR_MODEL, "%s is damaged: its digest is wrong; " REMEDY, path);

    uint64_t n_sections = load_u64(bytes.at + HEADER_SECTIONS);
    bool sound =
        n_sections <= MAX_SECTIONS && section_fits(HEADER_SIZE, n_sections, ENTRY_SIZE, bytes.n);
    for (size_t i = 0; sound && i < n_sections; i++)
        sound = entry_is_sound(bytes.at + HEADER_SIZE + i * ENTRY_SIZE, bytes);
    if (!sound)
        return fail(err, HLD_ERR_MODEL, "%s is damaged: its table of sections is wrong; " REMEDY,
                    path);
    return HLD_OK;
}

hld_status model_file_view(model_file *file, slice bytes, const char *path, hld_error *err)
{
    *file = (model_file){};
    TRY(check(bytes, path, err));
    char *path_copy = strdup(path);
    if (!path_copy)
        return fail_memory(err);
    *file = (model_file){.bytes = bytes.at,
                         .size = bytes.n,
                         .path = path_copy,
                         .version = load_u64(bytes.at + HEADER_VERSION),
                         .digest = load_u64(bytes.at + HEADER_DIGEST),
                         .n_sections = load_u64(bytes.at + HEADER_SECTIONS)};
    return HLD_OK;
}

/* Without waiting, should the path name a pipe. */
static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool is_model_file(const char *path)
{
    char magic[MAGIC_SIZE];
    struct stat info;
    int fd = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open_to_read(path) : -1;
    if (fd < 0)
        return false;
    bool is_model = read(fd, magic, MAGIC_SIZE) == (ssize_t)MAGIC_SIZE &&
                    memcmp(magic, FORMAT_MAGIC, MAGIC_SIZE) == 0;
    close(fd);
    return is_model;
}

static hld_status read_start(char *out, size_t n, int fd, const char *path, hld_error *err)
{
    for (size_t done = 0; done < n;) {
        ssize_t got = pread(fd, out + done, n - done, (off_t)done);
        if (got < 0)
            return fail_system(err, path, errno);
        if (got == 0)
            return fail(err, HLD_ERR_MODEL, "%s shrank while it was read; try again", path);
        done += (size_t)got;
    }
    return HLD_OK;
}

static hld_status hold_and_view(model_file *file, int fd, const char *path, file_holding holding,
                                hld_error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return fail_system(err, path, errno);
    size_t size = S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    char header[HEADER_SIZE] = {};
    TRY(read_start(header, MIN(size, sizeof header), fd, path, err));
    TRY(check_header((slice){header, size}, path, err));

    bool is_read_only = !(info.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
    model_file held = {.size = size};
    hld_status status = HLD_OK;
    if (holding == HOLD_MAPPING || (holding == HOLD_MAPPING_IF_READ_ONLY && is_read_only)) {
        held.mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0);
        if (held.mapping == MAP_FAILED)
            return fail_system(err, path, errno);
    } else {
        held.copy = allocate_pages(size);
        status = held.copy ? read_start(held.copy, size, fd, path, err) : fail_memory(err);
    }
    if (status == HLD_OK)
        status =
            model_file_view(file, (slice){held.copy ? held.copy : held.mapping, size}, path, err);
    if (status == HLD_OK) {
        file->copy = held.copy;
        file->mapping = held.mapping;
    } else {
        model_file_close(&held);
    }
    return status;
}

hld_status model_file_open(model_file *file, const char *path, file_holding holding, hld_error *err)
{
    *file = (model_file){};
    int fd = open_to_read(path);
    if (fd < 0)
        return fail_system(err, path, errno);
    hld_status status = hold_and_view(file, fd, path, holding, err);
    close(fd);
    return status;
}

void model_file_close(model_file *file)
{
    if (file->mapping)
        munmap(file->mapping, file->size);
    free(file->copy);
    free(file->path);
    *file = (model_file){};
}

section model_file_section(const model_file *file, size_t index)
{
    const char *entry = file->bytes + HEADER_SIZE + index * ENTRY_SIZE;
    return (section){.name = entry + ENTRY_NAME,
                     .type = (section_type)load_u64(entry + ENTRY_TYPE),
                     .items = file->bytes + load_u64(entry + ENTRY_OFFSET),
                     .count = load_u64(entry + ENTRY_COUNT)};
}

void set_damaged(hld_error *err, const model_file *file, const char *part, const char *field)
{
    set_error(err, HLD_ERR_MODEL, "%s is damaged: its section %s.%s is missing or wrong; " REMEDY,
              file->path, part, field);
}

hld_status model_file_get(section *out, const model_file *file, const char *part, const char *field,
                          section_type type, hld_error *err)
{
    const section_name name = name_section(part, field);
    for (size_t i = 0; i < file->n_sections; i++) {
        *out = model_file_section(file, i);
        if (out->type == type && strcmp(out->name, name.text) == 0)
            return HLD_OK;
    }
    return fail_damaged(err, file, part, field);
}

bool model_file_has(const model_file *file, const char *part, const char *field, section_type type)
{
    section found;
    return model_file_get(&found, file, part, field, type, nullptr) == HLD_OK;
}

hld_status model_file_text(const char **out, const model_file *file, const char *part,
                           const char *field, hld_error *err)
{
    section found;
    TRY(model_file_get(&found, file, part, field, SECTION_TEXT, err));
    *out = found.items;
    return HLD_OK;
}

hld_status model_file_numbers(const double **out, const model_file *file, const char *part,
                              const char *field, size_t count, hld_error *err)
{
    section found;
    TRY(model_file_get(&found, file, part, field, SECTION_F64, err));
    *out = found.items;
    bool sound = found.count == count;
    for (size_t i = 0; sound && i < count; i++)
        sound = fabs((*out)[i]) <= MAX_MAGNITUDE;
    return sound ? HLD_OK : fail_damaged(err, file, part, field);
}

hld_status model_file_setting(double *out, const model_file *file, const char *part,
                              const char *field, double least, double most, hld_error *err)
{
    const double *number;
    TRY(model_file_numbers(&number, file, part, field, 1, err));
    *out = *number;
    return *out >= least && *out <= most ? HLD_OK : fail_damaged(err, file, part, field);
}

hld_status model_file_items(const void **out, const model_file *file, const char *part,
                            const char *field, section_type type, size_t count, hld_error *err)
{
    section found;
    TRY(model_file_get(&found, file, part, field, type, err));
    *out = found.items;
    return found.count == count ? HLD_OK : fail_damaged(err, file, part, field);
}

hld_status model_file_table(const void **out, uint32_t *row_mask, const model_file *file,
                            const char *part, const char *field, section_type type, size_t width,
                            hld_error *err)
{
    section found;
    TRY(model_file_get(&found, file, part, field, type, err));
    size_t n_rows = found.count / width;
    if (n_rows == 0 || n_rows > UINT32_MAX || n_rows * width != found.count ||
        (n_rows & (n_rows - 1)) != 0)
        return fail_damaged(err, file, part, field);
    *out = found.items;
    *row_mask = (uint32_t)(n_rows - 1);
    return HLD_OK;
}
