#include "formats/archive.h"

#include <isa-l/crc.h>
#include <minizip/unzip.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/decompress.h"
#include "formats/expansion.h"
#include "text/normalise.h"

#define WINDOW_SIZE ((size_t)16 << 10)
#define MAX_NAME_BYTES 1024
#define FLAG_ENCRYPTED 1

typedef struct {
    char *name;
    unz64_file_pos place;
    uint64_t packed_size, size;
    uint32_t checksum;
    bool encrypted, stored, deflated;
} member_entry;

struct archive {
    unzFile zip;
    ARRAY(member_entry) members;
    uint64_t part_bytes, row_bytes;

    /* The selected member. minizip finds it, but would unpack it slowly. */
    const member_entry *selected;
    decompressor *inflater;
    uint64_t n_unread, n_packed_unread;
    uint32_t checksum;

    /* minizip reads headers a byte at a time, so a file is seen through a window. */
    int fd;
    uint64_t size, position, window_start;
    slice window;
    char window_bytes[];
};

/* The bytes from the position on, as far as they are at hand; empty at the end. */
static slice peek(archive *a)
{
    if (a->position - a->window_start >= a->window.n && a->fd >= 0) {
        a->window_start = a->position / WINDOW_SIZE * WINDOW_SIZE;
        ssize_t n = pread(a->fd, a->window_bytes, WINDOW_SIZE, (off_t)a->window_start);
        a->window = (slice){a->window_bytes, (size_t)MAX(n, 0)};
    }
    size_t offset = MIN(a->position - a->window_start, a->window.n);
    return (slice){a->window.at + offset, a->window.n - offset};
}

static uLong read_bytes(voidpf context, voidpf, void *out, uLong size)
{
    archive *a = context;
    size_t done = 0;
    for (slice at_hand; done < size && (at_hand = peek(a)).n > 0;) {
        size_t n = MIN(size - done, at_hand.n);
        memcpy((char *)out + done, at_hand.at, n);
        done += n;
        a->position += n;
    }
    return done;
}

static long seek(voidpf context, voidpf, ZPOS64_T offset, int origin)
{
    archive *a = context;
    a->position = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? a->size
                            : origin == ZLIB_FILEFUNC_SEEK_CUR ? a->position
                                                               : 0);
    return a->position <= a->size ? 0 : -1;
}

static ZPOS64_T tell(voidpf context, voidpf)
{
    return ((archive *)context)->position;
}

static voidpf open_nothing(voidpf context, const void *, int)
{
    return context;
}

static int succeed(voidpf, voidpf)
{
    return 0;
}

hld_status fail_damaged(hld_error *err)
{
    return fail(err, HLD_ERR_INPUT, "the file is damaged or cut short; ask for a new copy");
}

/* The format's own encoding is code page 437, which tools use or ignore as they please. */
static char *decode_name(const char *stored)
{
    buffer name = {};
    if (check_utf8(slice_of(stored), nullptr) == HLD_OK ||
        transcode_all(&name, slice_of(stored), "cp437", nullptr) != HLD_OK)
        buffer_puts(&name, stored);
    for (size_t i = 0; i < name.n; i++)
        if (name.at[i] == '\\')
            name.at[i] = '/';
    buffer_string(&name);
    if (name.failed)
        buffer_free(&name);
    return name.at;
}

static int by_name(const void *a, const void *b)
{
    const member_entry *x = a, *y = b;
    int order = strcmp(x->name, y->name);
    return order ? order : x->place.num_of_file < y->place.num_of_file ? -1 : 1;
}

static hld_status list_members(archive *a, hld_error *err)
{
    unz_global_info64 whole;
    if (!a->zip || unzGetGlobalInfo64(a->zip, &whole) != UNZ_OK)
        return fail_damaged(err);
    if (whole.number_entry > MAX_ARCHIVE_MEMBERS)
        return fail(err, HLD_ERR_INPUT, "a zip of over %d files; unpack it", MAX_ARCHIVE_MEMBERS);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        char name[MAX_NAME_BYTES + 1] = {};
        unz_file_info64 info;
        member_entry member;
        if ((i == 0 ? unzGoToFirstFile(a->zip) : unzGoToNextFile(a->zip)) != UNZ_OK ||
            unzGetCurrentFileInfo64(a->zip, &info, name, MAX_NAME_BYTES, nullptr, 0, nullptr, 0) ||
            unzGetFilePos64(a->zip, &member.place) != UNZ_OK)
            return fail_damaged(err);
        if (!array_reserve(&a->members, a->members.n + 1) || !(member.name = decode_name(name)))
            return fail_memory(err);
        member.packed_size = MIN(info.compressed_size, a->size);
        member.size = info.uncompressed_size;
        member.checksum = (uint32_t)info.crc;
        member.encrypted = info.flag & FLAG_ENCRYPTED;
        member.stored = info.compression_method == 0;
        member.deflated = info.compression_method == Z_DEFLATED;
        a->members.at[a->members.n++] = member;
    }
    if (a->members.n > 0)
        qsort(a->members.at, a->members.n, sizeof *a->members.at, by_name);
    return HLD_OK;
}

static hld_status open_archive(archive **out, int fd, uint64_t size, slice bytes, hld_error *err)
{
    *out = nullptr;
    archive *a = malloc(sizeof *a + (fd < 0 ? 0 : WINDOW_SIZE));
    if (!a)
        return fail_memory(err);
    *a = (archive){.fd = fd, .size = size, .window = bytes};
    zlib_filefunc64_def functions = {.zopen64_file = open_nothing,
                                     .zread_file = read_bytes,
                                     .ztell64_file = tell,
                                     .zseek64_file = seek,
                                     .zclose_file = succeed,
                                     .zerror_file = succeed,
                                     .opaque = a};
    a->zip = unzOpen2_64("", &functions);
    hld_status status = list_members(a, err);
    if (status == HLD_OK)
        *out = a;
    else
        archive_close(a);
    return status;
}

hld_status archive_open(archive **out, slice bytes, hld_error *err)
{
    return open_archive(out, -1, bytes.n, bytes, err);
}

hld_status archive_open_file(archive **out, int fd, uint64_t size, hld_error *err)
{
    return open_archive(out, fd, size, (slice){}, err);
}

void archive_close(archive *a)
{
    if (!a)
        return;
    if (a->zip)
        unzClose(a->zip);
    for (size_t i = 0; i < a->members.n; i++)
        free(a->members.at[i].name);
    free(a->members.at);
    decompressor_close(a->inflater);
    free(a);
}

size_t archive_count(const archive *a)
{
    return a->members.n;
}

const char *archive_name(const archive *a, size_t member)
{
    return a->members.at[member].name;
}

uint64_t archive_unpacked_size(const archive *a, size_t member)
{
    return a->members.at[member].size;
}

size_t archive_find(const archive *a, const char *name)
{
    for (size_t i = 0; i < a->members.n; i++)
        if (strcasecmp(a->members.at[i].name, name) == 0)
            return i;
    return NO_MEMBER;
}

/* The stated size can be trusted, since no more than that is unpacked. */
hld_status archive_select(archive *a, size_t member, hld_error *err)
{
    const member_entry *m = a->selected = &a->members.at[member];
    a->n_unread = 0;
    if (m->encrypted)
        return fail(err, HLD_ERR_INPUT, "encrypted in its zip; unpack it with the password");
    if (!m->stored && !m->deflated)
        return fail(err, HLD_ERR_INPUT, "zipped by a method that hld does not read; unpack it");
    if (swells_too_far(m->size, m->packed_size, FREE_MEMBER_BYTES))
        return fail_bomb(err, "; ask for a new copy");
    if (unzGoToFilePos64(a->zip, &m->place) != UNZ_OK ||
        unzOpenCurrentFile2(a->zip, nullptr, nullptr, true) != UNZ_OK)
        return fail_damaged(err);
    a->position = unzGetCurrentFileZStreamPos64(a->zip);
    unzCloseCurrentFile(a->zip);
    decompressor_close(a->inflater);
    a->inflater = nullptr;
    if (m->deflated)
        TRY(decompressor_open_deflate(&a->inflater, err));
    a->n_unread = m->size;
    a->n_packed_unread = m->packed_size;
    a->checksum = 0;
    return HLD_OK;
}

/* False where it can go no further. */
static bool unpack_some(char *out, size_t size, size_t *n, archive *a)
{
    slice packed = peek(a);
    size_t n_offered = packed.n = MIN(packed.n, a->n_packed_unread);
    if (!a->inflater) {
        *n = MIN(size, packed.n);
        slice_read(out, &packed, *n);
    } else if (decompress(out, size, n, a->inflater, &packed, nullptr) != HLD_OK) {
        return false;
    }
    a->position += n_offered - packed.n;
    a->n_packed_unread -= n_offered - packed.n;
    return *n > 0 || packed.n < n_offered;
}

hld_status archive_read(void *context, char *out, size_t size, size_t *n, hld_error *err)
{
    archive *a = context;
    size = MIN(size, a->n_unread);
    *n = 0;
    for (size_t got; *n < size; *n += got)
        if (!unpack_some(out + *n, size - *n, &got, a))
            return fail_damaged(err);
    a->n_unread -= size;
    a->checksum = crc32_gzip_refl(a->checksum, (const unsigned char *)out, size);
    return a->n_unread == 0 && a->checksum != a->selected->checksum ? fail_damaged(err) : HLD_OK;
}

bool archive_in_place(slice *out, archive *a, size_t member)
{
    const member_entry *m = &a->members.at[member];
    if (a->fd >= 0 || !m->stored || archive_select(a, member, nullptr) != HLD_OK ||
        a->position > a->size || m->size > a->size - a->position)
        return false;
    *out = (slice){a->window.at + a->position, m->size};
    return true;
}

hld_status archive_count_rows(archive *a, uint64_t n_bytes, hld_error *err)
{
    a->row_bytes += n_bytes;
    return swells_too_far(a->row_bytes, a->size, FREE_STREAM_BYTES)
               ? fail_bomb(err, "; save it as CSV")
               : HLD_OK;
}

uint64_t archive_bytes_made(const archive *a)
{
    return a->part_bytes + a->row_bytes;
}

hld_status archive_select_part(size_t *size, archive *a, const char *name, hld_error *err)
{
    size_t member = archive_find(a, name);
    if (member == NO_MEMBER)
        return fail(err, HLD_ERR_INPUT, "the file is damaged: it lacks %s; ask for a new copy",
                    name);
    TRY(archive_select(a, member, err));
    if (a->n_unread > HLD_MAX_TEXT_BYTES)
        return fail(err, HLD_ERR_INPUT, "%s unpacks to over the limit of %zu MiB; split the file",
                    name, HLD_MAX_TEXT_BYTES >> 20);
    *size = a->n_unread;
    a->part_bytes += *size;
    return swells_too_far(a->part_bytes, a->size, FREE_ARCHIVE_BYTES)
               ? fail_bomb(err, "; ask for a new copy")
               : HLD_OK;
}
