#define _GNU_SOURCE /* O_TMPFILE */
#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define PROCESS_FILES "/proc/self/fd"

struct output_file {
    int fd;
    char path[PATH_MAX];
    char draft[PATH_MAX + 32]; /* Where it waits to be renamed; "" for a device. */
    bool draft_exists;
};

/* Makes the draft without a name where the file system can, so that a kill leaves no litter. */
static int open_draft(output_file *file, mode_t mode)
{
    const char *slash = strrchr(file->path, '/');
    int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
    snprintf(file->draft, sizeof file->draft, "%.*s.", folder_length, file->path);
    int fd = access(PROCESS_FILES, X_OK) == 0
                 ? open(file->draft, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                 : -1;
    unsigned long long unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        unique = (unsigned long long)getpid();
    snprintf(file->draft, sizeof file->draft, "%.*s.hld-%llx", folder_length, file->path, unique);
    if (fd < 0) {
        fd = open(file->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        file->draft_exists = fd >= 0;
    }
    return fd;
}

/* Sets errno where it fails. */
static bool start(output_file *file, const char *path)
{
    struct stat old;
    bool replacing = stat(path, &old) == 0;
    /* /dev/stdout may lead to a regular file, which the caller's shell has opened already. */
    bool direct = replacing && (!S_ISREG(old.st_mode) || strncmp(path, "/dev/std", 8) == 0 ||
                                strncmp(path, "/dev/fd/", 8) == 0);
    if (replacing && !direct) {
        /* Through any link, and with the old file's permissions. */
        return realpath(path, file->path) && access(path, W_OK) == 0 &&
               (file->fd = open_draft(file, 0600)) >= 0 &&
               fchmod(file->fd, old.st_mode & 0777) == 0;
    }
    if (snprintf(file->path, sizeof file->path, "%s", path) >= (int)sizeof file->path) {
        errno = ENAMETOOLONG;
        return false;
    }
    file->fd = direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : open_draft(file, 0666);
    return file->fd >= 0;
}

static hld_status fail_to_write(const char *path, hld_error *err)
{
    int cause = errno;
    char what[sizeof err->message / 2];
    snprintf(what, sizeof what, "cannot write %.200s", path);
    return fail_system(err, what, cause);
}

hld_status output_file_open(output_file **out, const char *path, hld_error *err)
{
    *out = nullptr;
    output_file *file = calloc(1, sizeof *file);
    if (!file)
        return fail_memory(err);
    file->fd = -1;
    if (start(file, path)) {
        *out = file;
        return HLD_OK;
    }
    hld_status status = fail_to_write(path, err);
    output_file_close(file);
    return status;
}

hld_status output_file_write(output_file *file, slice bytes, hld_error *err)
{
    for (size_t done = 0; done < bytes.n;) {
        ssize_t n = write(file->fd, bytes.at + done, bytes.n - done);
        if (n < 0 && errno != EINTR)
            return fail_to_write(file->path, err);
        done += n > 0 ? (size_t)n : 0;
    }
    return HLD_OK;
}

hld_status output_file_commit(output_file *file, hld_error *err)
{
    if (!*file->draft)
        return HLD_OK;
    if (fsync(file->fd) != 0)
        return fail_to_write(file->path, err);
    if (!file->draft_exists) {
        char unnamed[64];
        snprintf(unnamed, sizeof unnamed, PROCESS_FILES "/%d", file->fd);
        if (linkat(AT_FDCWD, unnamed, AT_FDCWD, file->draft, AT_SYMLINK_FOLLOW) != 0)
            return fail_to_write(file->path, err);
        file->draft_exists = true;
    }
    if (rename(file->draft, file->path) != 0)
        return fail_to_write(file->path, err);
    file->draft_exists = false;
    return HLD_OK;
}

void output_file_close(output_file *file)
{
    if (!file)
        return;
    if (file->fd >= 0)
        close(file->fd);
    if (file->draft_exists)
        unlink(file->draft);
    free(file);
}
