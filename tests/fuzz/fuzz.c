#define _GNU_SOURCE /* nftw */
#include "fuzz/fuzz.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch_folder[PATH_MAX];

void fail_requirement(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

hld_options *options_of(const char *const *settings)
{
    hld_options *options;
    require(hld_options_new(&options, nullptr) == HLD_OK);
    for (; *settings; settings += 2)
        require(hld_options_set(options, settings[0], settings[1], nullptr) == HLD_OK);
    return options;
}

bool try_to_write_file(const char *path, slice bytes)
{
    char folder[PATH_MAX];
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    require(bytes.n == 0 || fwrite(bytes.at, bytes.n, 1, file) == 1);
    return fclose(file) == 0;
}

void write_file(const char *path, slice bytes)
{
    require(try_to_write_file(path, bytes));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): nftw sets the type. */
static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch_folder(void)
{
    remove_folder(scratch_folder);
}

void enter_scratch_folder(char **arguments)
{
    for (; *arguments; arguments++) {
        char *absolute = realpath(*arguments, nullptr);
        *arguments = absolute ? absolute : *arguments;
    }
    const char *parent = getenv("TMPDIR");
    snprintf(scratch_folder, sizeof scratch_folder, "%s/hld-fuzz-XXXXXX",
             parent ? parent : P_tmpdir);
    require(mkdtemp(scratch_folder) && chdir(scratch_folder) == 0);
    require(atexit(remove_scratch_folder) == 0);
}
