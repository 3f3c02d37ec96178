#include "pretrained/scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/workers.h"
#include "pretrained/hub/disk_cache.h"

#define FOLDER ".cache/hld/annotations"
#define ENTRY_BYTES ((size_t)8192)
#define VALUE_BYTES 8000

static cache_key key(size_t number)
{
    return cache_key_of(slice_of("test"), (slice){(const char *)&number, sizeof number});
}

static bool put(disk_cache *cache, size_t number)
{
    char value[VALUE_BYTES];
    memset(value, (int)number, sizeof value);
    return disk_cache_put(cache, key(number), (slice){value, sizeof value});
}

typedef enum {
    ABSENT,
    RIGHT,
    WRONG
} answer;

static answer get(disk_cache *cache, size_t number)
{
    buffer value = {};
    char expected[VALUE_BYTES];
    memset(expected, (int)number, sizeof expected);
    answer found = ABSENT;
    if (disk_cache_get(&value, cache, key(number)))
        found = value.n == VALUE_BYTES && memcmp(value.at, expected, value.n) == 0 ? RIGHT : WRONG;
    buffer_free(&value);
    return found;
}

static size_t count_files(void)
{
    glob_t files;
    assert_int_equal(glob(FOLDER "/*", 0, nullptr, &files), 0);
    size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

TEST(keys_tell_the_recipe_from_the_text)
{
    cache_key a = cache_key_of(slice_of("ab"), slice_of("c"));
    cache_key b = cache_key_of(slice_of("a"), slice_of("bc"));
    assert_memory_not_equal(&a, &b, sizeof a);
}

TEST(values_outlast_the_process_in_a_private_folder)
{
    disk_cache *cache = disk_cache_open(1 << 20);
    assert_int_equal(get(cache, 1), ABSENT);
    assert_true(put(cache, 1));
    assert_true(disk_cache_put(cache, key(2), slice_of("")));
    disk_cache_close(cache);

    assert_int_equal(chmod(FOLDER, 0777), 0);
    cache = disk_cache_open(1 << 20);
    assert_int_equal(get(cache, 1), RIGHT);
    buffer value = {.n = 0};
    assert_true(disk_cache_get(&value, cache, key(2)));
    assert_int_equal(value.n, 0);
    buffer_free(&value);
    struct stat info;
    assert_int_equal(stat(FOLDER, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0700);
    disk_cache_close(cache);
}

TEST(the_least_recently_used_go_first)
{
    disk_cache *cache = disk_cache_open(16 * ENTRY_BYTES);
    put_file(FOLDER "/notes.txt", slice_of("Not the cache's."));
    for (size_t number = 0; number < 100; number++) {
        assert_true(put(cache, number));
        assert_int_equal(get(cache, 0), RIGHT);
        assert_in_range(count_files(), 3, 16 + 2);
    }
    for (size_t number = 1; number < 100; number++)
        if (number < 85 || number >= 88)
            assert_int_equal(get(cache, number), number < 85 ? ABSENT : RIGHT);
    disk_cache_close(cache);

    /* A lower limit applies at once, even where the count is lost. */
    assert_int_equal(unlink(FOLDER "/usage"), 0);
    cache = disk_cache_open(2 * ENTRY_BYTES);
    assert_true(put(cache, 100));
    assert_int_equal(count_files(), 2 + 2);
    assert_int_equal(access(FOLDER "/notes.txt", F_OK), 0);
    disk_cache_close(cache);
}

TEST(a_damaged_value_is_absent_until_it_is_put_again)
{
    disk_cache *cache = disk_cache_open(1 << 20);
    glob_t files;
    assert_true(put(cache, 1) && put(cache, 2));
    assert_int_equal(glob(FOLDER "/[0-9a-f]*", 0, nullptr, &files), 0);
    assert_int_equal(rename(files.gl_pathv[0], files.gl_pathv[1]), 0);
    const off_t sizes[] = {VALUE_BYTES + 8, VALUE_BYTES, 7, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(truncate(files.gl_pathv[1], sizes[i]), 0);
        assert_true(get(cache, 1) == ABSENT && get(cache, 2) == ABSENT);
        assert_true(put(cache, 1) && put(cache, 2));
        assert_true(get(cache, 1) == RIGHT && get(cache, 2) == RIGHT);
        assert_int_equal(unlink(files.gl_pathv[0]), 0);
    }
    globfree(&files);
    disk_cache_close(cache);
}

TEST(a_cache_that_cannot_be_written_is_only_empty)
{
    assert_null(disk_cache_open(0));
    disk_cache *cache = disk_cache_open(ENTRY_BYTES - 1);
    assert_false(put(cache, 1));
    disk_cache_close(cache);

    cache = disk_cache_open(1 << 20);
    assert_true(put(cache, 1));
    int suspended_writer = open(FOLDER "/usage", O_RDONLY);
    assert_int_equal(flock(suspended_writer, LOCK_EX), 0);
    for (size_t number = 2; number < 1000; number++)
        assert_false(put(cache, number));
    assert_int_equal(get(cache, 1), RIGHT);
    close(suspended_writer);
    assert_true(put(cache, 2));
    disk_cache_close(cache);

    put_file("file", slice_of(""));
    assert_int_equal(setenv("XDG_CACHE_HOME", "file", 1), 0);
    assert_null(disk_cache_open(1 << 20));
    assert_false(put(nullptr, 1));
    assert_int_equal(get(nullptr, 1), ABSENT);
}

static hld_status churn(void *cache, size_t task, size_t, hld_error *)
{
    put(cache, task % 50);
    return get(cache, task * 7 % 50) == WRONG ? HLD_ERR_INPUT : HLD_OK;
}

TEST(threads_and_killed_processes_leave_it_right_and_within_its_limit)
{
    disk_cache *cache = disk_cache_open(32 * ENTRY_BYTES);
    for (size_t round = 0; round < 20; round++) {
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0) {
            for (size_t task = round; churn(cache, task, 0, nullptr) == HLD_OK;)
                task++;
            _exit(1);
        }
        hld_status status = run_tasks(churn, cache, 100, 4, nullptr);
        int ending;
        kill(child, SIGKILL);
        assert_int_equal(waitpid(child, &ending, 0), child);
        assert_true(WIFSIGNALED(ending));
        assert_ok(status);
        assert_in_range(count_files(), 2, 32 + 1);
    }
    assert_true(put(cache, 99));
    assert_int_equal(get(cache, 99), RIGHT);
    disk_cache_close(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_tell_the_recipe_from_the_text),
        scratch_test(values_outlast_the_process_in_a_private_folder),
        scratch_test(the_least_recently_used_go_first),
        scratch_test(a_damaged_value_is_absent_until_it_is_put_again),
        scratch_test(a_cache_that_cannot_be_written_is_only_empty),
        scratch_test(threads_and_killed_processes_leave_it_right_and_within_its_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
