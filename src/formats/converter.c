#define _GNU_SOURCE /* memfd_create, pipe2, prlimit, environ */
#include "formats/converter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"

#define CHUNK_SIZE ((size_t)64 << 10)
#define MOST_SECONDS 86400
#define LONGEST_NAP_NANOSECONDS 20000000

typedef struct {
    const char *name;
    pid_t id;
    int input, output[2], complaints;
    double seconds, deadline;
} child;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_allowed(void)
{
    const char *given = getenv("HLD_CONVERTER_SECONDS");
    double seconds;
    return given && parse_number(&seconds, slice_of(given)) && seconds > 0
               ? MIN(seconds, MOST_SECONDS)
               : CONVERTER_SECONDS;
}

static bool open_files(child *c, slice input)
{
    c->input = memfd_create("input", MFD_CLOEXEC);
    c->complaints = memfd_create("complaints", MFD_CLOEXEC);
    if (c->input < 0 || c->complaints < 0 || pipe2(c->output, O_CLOEXEC) != 0)
        return false;
    for (size_t done = 0; done < input.n;) {
        ssize_t n = pwrite(c->input, input.at + done, input.n - done, (off_t)done);
        if (n < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(n, 0);
    }
    return true;
}

/* In a process group of its own, so that stopping it stops whatever it started. The system's
 * limits hold even if this process dies first. */
static int spawn(child *c, const char *const *arguments)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int fault =
        posix_spawn_file_actions_adddup2(&files, c->input, STDIN_FILENO) ||
                posix_spawn_file_actions_adddup2(&files, c->output[1], STDOUT_FILENO) ||
                posix_spawn_file_actions_adddup2(&files, c->complaints, STDERR_FILENO)
            ? ENOMEM
            : posix_spawnp(&c->id, c->name, &files, &attributes, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (fault)
        return fault;
    rlim_t seconds = (rlim_t)c->seconds + 2;
    prlimit(c->id, RLIMIT_CPU, &(struct rlimit){seconds, seconds}, nullptr);
    prlimit(c->id, RLIMIT_AS, &(struct rlimit){MAX_CONVERTER_MEMORY, MAX_CONVERTER_MEMORY},
            nullptr);
    prlimit(c->id, RLIMIT_FSIZE, &(struct rlimit){MAX_CONVERTER_OUTPUT, MAX_CONVERTER_OUTPUT},
            nullptr);
    prlimit(c->id, RLIMIT_CORE, &(struct rlimit){0, 0}, nullptr);
    return 0;
}

static hld_status fail_too_slow(const child *c, hld_error *err)
{
    return fail(err, HLD_ERR_INPUT,
                "%s was stopped after %g seconds; save the file in another format", c->name,
                c->seconds);
}

static hld_status collect(buffer *out, const child *c, hld_error *err)
{
    for (;;) {
        double left = c->deadline - now();
        if (left <= 0)
            return fail_too_slow(c, err);
        if (out->n > MAX_CONVERTER_OUTPUT)
            return fail(err, HLD_ERR_INPUT, "%s was stopped after writing %zu MiB; split the file",
                        c->name, MAX_CONVERTER_OUTPUT >> 20);
        if (poll(&(struct pollfd){c->output[0], POLLIN, 0}, 1, (int)(1000 * left) + 1) <= 0)
            continue;
        char *room = buffer_room(out, CHUNK_SIZE);
        if (!room)
            return fail_memory(err);
        ssize_t n = read(c->output[0], room, CHUNK_SIZE);
        if (n == 0 || (n < 0 && errno != EINTR))
            return HLD_OK;
        out->n += (size_t)MAX(n, 0);
    }
}

/* A host program that ignores SIGCHLD leaves no status to find, and then the output must tell. */
static hld_status await(bool *succeeded, const child *c, hld_error *err)
{
    int status = 0;
    for (long nap = 20000; waitpid(c->id, &status, WNOHANG) == 0;) {
        if (now() > c->deadline)
            return fail_too_slow(c, err);
        nanosleep(&(struct timespec){.tv_nsec = nap}, nullptr);
        nap = MIN(nap + nap / 2, LONGEST_NAP_NANOSECONDS);
    }
    *succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    return HLD_OK;
}

static hld_status supervise(conversion *out, child *c, hld_error *err)
{
    close(c->output[1]);
    c->output[1] = -1;
    c->deadline = now() + c->seconds;
    hld_status status = collect(&out->output, c, err);
    if (status == HLD_OK)
        status = await(&out->succeeded, c, err);
    if (status != HLD_OK) {
        kill(-c->id, SIGKILL);
        while (waitpid(c->id, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
    ssize_t n = pread(c->complaints, out->complaint, sizeof out->complaint - 1, 0);
    out->complaint[MAX(n, 0)] = '\0';
    return status;
}

hld_status run_converter(conversion *out, const char *const *arguments, const char *package,
                         slice input, hld_error *err)
{
    *out = (conversion){};
    child c = {.name = arguments[0], .output = {-1, -1}, .seconds = seconds_allowed()};
    int fault = open_files(&c, input) ? spawn(&c, arguments) : errno;
    hld_status status = HLD_ERR_INPUT;
    if (fault == ENOENT) {
        set_error(err, status, "reading it needs the program %s; install the package %s", c.name,
                  package);
    } else if (fault) {
        hld_error cause;
        set_system_error(&cause, c.name, fault);
        set_error(err, status, "cannot run %s", cause.message);
    } else {
        status = supervise(out, &c, err);
    }
    const int files[] = {c.input, c.complaints, c.output[0], c.output[1]};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return status;
}
