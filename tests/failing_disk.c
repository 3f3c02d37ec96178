/* Preloaded into the command, this counts the calls that change a file or a folder.
 *
 *     KILL_AT=N      kills the process at the N-th, half-way through it if it is a write
 *     FULL_AT=N      has no room from the N-th on, and creates the file "full" there
 *     PLAIN_DISK=1   has neither unnamed files nor symbolic links, like many a shared drive
 */
#define _GNU_SOURCE /* O_TMPFILE, RTLD_NEXT */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) (__extension__(typeof(&(name))) dlsym(RTLD_NEXT, #name))

static _Atomic long n_calls;

static long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtol(value, nullptr, 10) : 0;
}

static bool refused(int cause)
{
    errno = cause;
    return true;
}

/* Of a call that writes `n` bytes, or with `n` 0 of any other. */
static bool fails(int fd, const void *bytes, size_t n)
{
    struct stat info;
    if (fd >= 0 && (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)))
        return false;
    long call = ++n_calls, full_at = setting("FULL_AT");
    if (call == setting("KILL_AT") && (n == 0 || REAL(write)(fd, bytes, n / 2) >= 0))
        raise(SIGKILL);
    if (call == full_at)
        close(REAL(openat)(AT_FDCWD, "full", O_CREAT | O_WRONLY, 0600));
    return full_at > 0 && call >= full_at && refused(ENOSPC);
}

static bool change_fails(void)
{
    return fails(-1, nullptr, 0);
}

static int open_at(int folder, const char *path, int flags, va_list rest)
{
    bool unnamed = (flags & O_TMPFILE) == O_TMPFILE, creates = unnamed || flags & O_CREAT;
    if ((unnamed && setting("PLAIN_DISK") && refused(EOPNOTSUPP)) || (creates && change_fails()))
        return -1;
    return REAL(openat)(folder, path, flags, creates ? va_arg(rest, mode_t) : 0);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_at(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_at(folder, path, flags, rest);
    va_end(rest);
    return fd;
}

ssize_t write(int fd, const void *bytes, size_t n)
{
    return fails(fd, bytes, n) ? -1 : REAL(write)(fd, bytes, n);
}

ssize_t writev(int fd, const struct iovec *parts, int n)
{
    return fails(fd, parts->iov_base, parts->iov_len) ? -1 : REAL(writev)(fd, parts, n);
}

ssize_t pwrite(int fd, const void *bytes, size_t n, off_t offset)
{
    return change_fails() ? -1 : REAL(pwrite)(fd, bytes, n, offset);
}

int fsync(int fd)
{
    return change_fails() ? -1 : REAL(fsync)(fd);
}

int mkdir(const char *path, mode_t mode)
{
    return change_fails() ? -1 : REAL(mkdir)(path, mode);
}

int symlink(const char *target, const char *path)
{
    if (setting("PLAIN_DISK") && refused(EPERM))
        return -1;
    return change_fails() ? -1 : REAL(symlink)(target, path);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return change_fails() ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return change_fails() ? -1 : REAL(renameat)(from_folder, from, to_folder, to);
}

int rename(const char *from, const char *to)
{
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* It needs no room. */
int unlink(const char *path)
{
    change_fails();
    return REAL(unlink)(path);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
