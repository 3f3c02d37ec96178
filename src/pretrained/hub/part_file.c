#include "pretrained/hub/part_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "pretrained/hub/layout.h"

/* A multiple of every page size. Models record digests, so it cannot change. */
#define DIGEST_BLOCK ((size_t)4 << 20)

#define CAUSE_SIZE 160
#define LFS_POINTER "version https://git-lfs."

/* A long path loses its start, so that the remedy always fits. */
static void set_part_error(hld_error *err, const char *path, const char *state, const char *cause,
                           const char *remedy)
{
    size_t length = strlen(path), rest = strlen(state) + strlen(cause) + strlen(remedy) + 16;
    size_t room = sizeof err->message - MIN(rest, sizeof err->message);
    size_t cut = length - MIN(length, room);
    set_error(err, HLD_ERR_MODEL, "%s%s %s%s%s; %s", cut ? "..." : "", path + cut, state,
              *cause ? ": " : "", cause, remedy);
}

/* A file may be missing because the model is of another kind, which no pull of it would mend. */
static hld_status set_mendable(hld_error *err, const part_file *file, bool is_missing,
                               const char *cause)
{
    buffer name = {}, remedy = {};
    bool is_cached = hub_name_of_path(&name, file->path);
    if (is_cached)
        buffer_printf(&remedy, "run `hld pull %s`", buffer_string(&name));
    else
        buffer_printf(&remedy, "copy the folder again, or run `hld pull %s` and use that name",
                      file->example);
    if (is_cached && is_missing && !slice_is(buffer_slice(&name), file->example))
        buffer_printf(&remedy, "; if that model has no such file, use one like %s", file->example);
    set_part_error(err, file->path, is_missing ? "is missing" : "is damaged", cause,
                   buffer_string(&remedy));
    buffer_free(&name);
    buffer_free(&remedy);
    hld_status status = is_cached && is_missing ? HLD_ERR_NOT_PULLED : HLD_ERR_MODEL;
    if (err)
        err->code = status;
    return status;
}

void set_part_damaged(hld_error *err, const part_file *file, const char *format, ...)
{
    char cause[CAUSE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    set_mendable(err, file, false, cause);
}

void set_part_unsupported(hld_error *err, const part_file *file, const char *example,
                          const char *format, ...)
{
    char cause[CAUSE_SIZE], remedy[CAUSE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    snprintf(remedy, sizeof remedy, "`hld pull %s` fetches a model that is", example);
    set_part_error(err, file->path, "is not supported", cause, remedy);
}

static hld_status map(part_file *file, int fd, hld_error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))
        return fail_part_damaged(err, file, "it is not a regular file");
    if (info.st_size == 0)
        return HLD_OK;
    void *bytes = mmap(nullptr, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return fail_system(err, file->path, errno);
    file->bytes = (slice){bytes, (size_t)info.st_size};
    if (slice_is((slice){bytes, MIN(file->bytes.n, strlen(LFS_POINTER))}, LFS_POINTER)) {
        set_part_error(err, file->path, "is only a Git LFS pointer", "",
                       "run `git lfs pull` in its folder");
        return HLD_ERR_MODEL;
    }
    return HLD_OK;
}

hld_status part_file_open(part_file *file, const char *folder, const char *name, hld_error *err)
{
    buffer path = {};
    buffer_printf(&path, "%s%s%s", folder, name ? "/" : "", name ? name : "");
    *file =
        (part_file){slice_of(""), path.at, known_file_named(slice_of(name ? name : "")).example};
    if (path.failed)
        return fail_memory(err);
    /* Without waiting, should the path name a pipe. */
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 && errno != ENOENT && errno != ENOTDIR)
        return fail_system(err, file->path, errno);
    if (fd < 0)
        return set_mendable(err, file, true, "");
    hld_status status = map(file, fd, err);
    close(fd);
    return status;
}

void part_file_close(part_file *file)
{
    if (file->bytes.n > 0)
        munmap((void *)file->bytes.at, file->bytes.n);
    free(file->path);
    *file = (part_file){};
}

bool part_file_exists(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat info;
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && lstat(path, &info) == 0;
}

void part_file_release(const part_file *file)
{
    if (file->bytes.n > 0)
        madvise((void *)file->bytes.at, file->bytes.n, MADV_DONTNEED);
}

uint64_t part_file_digest(const part_file *file)
{
    uint64_t chain[2] = {0, 0};
    for (slice rest = file->bytes; rest.n > 0;) {
        slice block = slice_cut(&rest, MIN(rest.n, DIGEST_BLOCK));
        chain[1] = hash_bytes(block.at, block.n);
        chain[0] = hash_bytes(chain, sizeof chain);
        part_file_release(file);
    }
    return chain[0];
}
