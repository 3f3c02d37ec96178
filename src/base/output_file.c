/* The contents go to a draft, which is renamed once it is whole. Where the file system can, a draft
 * has no name until then. Its name follows from the file's, and its writer holds a lock on it, so
 * the next writer of that file finds and removes a draft that a kill has left. */
#define _GNU_SOURCE /* O_TMPFILE */
#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"

#define PROCESS_FILES "/proc/self/fd"
#define MAX_WRITERS 1000

typedef enum {
    NO_DRAFT, /* For a device, and once committed. */
    UNNAMED_DRAFT,
    NAMED_DRAFT
} draft_state;

struct output_file {
    int fd;
    draft_state state;
    char path[PATH_MAX];
    char draft[PATH_MAX + 64];
};

static bool is_name_of(const char *path, int fd)
{
    struct stat named, held;
    return lstat(path, &named) == 0 && fstat(fd, &held) == 0 && named.st_dev == held.st_dev &&
           named.st_ino == held.st_ino;
}

static void remove_if_abandoned(const char *draft)
{
    int fd = open(draft, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && is_name_of(draft, fd))
        unlink(draft);
    close(fd);
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Writers of one file at one time get a number each. The name may still be a living writer's. */
static const char *clear_draft_name(output_file *file, uint64_t number)
{
    int length = folder_length(file->path);
    const char *name = file->path + length;
    snprintf(file->draft, sizeof file->draft, "%.*s.hld-%" PRIx64, length, file->path,
             hash_bytes(name, strlen(name)) + number);
    remove_if_abandoned(file->draft);
    return file->draft;
}

/* Until it is locked, another writer may take a new draft for an abandoned one. */
static bool open_named_draft(output_file *file, mode_t mode)
{
    for (uint64_t number = 0; number < MAX_WRITERS; number++) {
        file->fd =
            open(clear_draft_name(file, number), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        if (file->fd < 0 && errno != EEXIST)
            return false;
        if (file->fd < 0)
            continue;
        bool taken = flock(file->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!taken && is_name_of(file->draft, file->fd)) {
            file->state = NAMED_DRAFT;
            return true;
        }
        close(file->fd);
        file->fd = -1;
    }
    errno = EBUSY;
    return false;
}

static bool open_draft(output_file *file, mode_t mode)
{
    snprintf(file->draft, sizeof file->draft, "%.*s.", folder_length(file->path), file->path);
    if (access(PROCESS_FILES, X_OK) == 0)
        file->fd = open(file->draft, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (file->fd < 0)
        return open_named_draft(file, mode);
    flock(file->fd, LOCK_EX | LOCK_NB);
    file->state = UNNAMED_DRAFT;
    return true;
}

static bool give_draft_a_name(output_file *file)
{
    char unnamed[64];
    snprintf(unnamed, sizeof unnamed, PROCESS_FILES "/%d", file->fd);
    for (uint64_t number = 0; linkat(AT_FDCWD, unnamed, AT_FDCWD, clear_draft_name(file, number),
                                     AT_SYMLINK_FOLLOW) != 0;
         number++)
        if (errno != EEXIST)
            return false;
    file->state = NAMED_DRAFT;
    return true;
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
        return realpath(path, file->path) && access(path, W_OK) == 0 && open_draft(file, 0600) &&
               fchmod(file->fd, old.st_mode & 0777) == 0;
    }
    if (snprintf(file->path, sizeof file->path, "%s", path) >= (int)sizeof file->path) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (!direct)
        return open_draft(file, 0666);
    file->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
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
    if (file->state == NO_DRAFT)
        return HLD_OK;
    if (fsync(file->fd) != 0)
        return fail_to_write(file->path, err);
    /* Machines may share a folder but not its locks. */
    if (file->state == NAMED_DRAFT && !is_name_of(file->draft, file->fd))
        return fail(err, HLD_ERR_IO, "cannot write %.200s: another program is writing it too",
                    file->path);
    if ((file->state == UNNAMED_DRAFT && !give_draft_a_name(file)) ||
        rename(file->draft, file->path) != 0)
        return fail_to_write(file->path, err);
    file->state = NO_DRAFT;
    return HLD_OK;
}

void output_file_close(output_file *file)
{
    if (!file)
        return;
    if (file->fd >= 0) {
        if (file->state == NAMED_DRAFT && is_name_of(file->draft, file->fd))
            unlink(file->draft);
        close(file->fd);
    }
    free(file);
}
