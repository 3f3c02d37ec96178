/* A fresh working folder for each test, which is also its home and its cache. */
#ifndef HLD_TESTS_PRETRAINED_SCRATCH_H
#define HLD_TESTS_PRETRAINED_SCRATCH_H

#define _GNU_SOURCE /* nftw; so include this first. */
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "pretrained/hub/layout.h"
#include "unit.h"

static inline int enter_scratch(void **state)
{
    static const char *const others[] = {"XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE",
                                         "HUGGINGFACE_HUB_CACHE"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        unsetenv(others[i]);
    *state = strdup("/tmp/hld-test-XXXXXX");
    return !*state || !mkdtemp(*state) || chdir(*state) != 0 || setenv("HOME", *state, 1) != 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): nftw sets the type. */
static inline int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static inline int leave_scratch(void **state)
{
    int failed = chdir("/") != 0 || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
    free(*state);
    return failed;
}

#define scratch_test(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

static inline void put_file(const char *path, slice bytes)
{
    assert_true(make_parents(path, 0700));
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (file) {
        assert_int_equal(fwrite(bytes.at, 1, bytes.n, file), bytes.n);
        assert_int_equal(fclose(file), 0);
    }
}

static inline void assert_says(const hld_error *err, const char *words)
{
    if (!strstr(err->message, words))
        fail_msg("\"%s\" does not say \"%s\"", err->message, words);
}

#endif
