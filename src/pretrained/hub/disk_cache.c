/* Each value is a file named by its key, with a checksum at its end, and last used at its time of
 * modification. The file "usage" counts the bytes held, and is the lock that writers take; readers
 * take none. The count rises before a file is written, so a kill can only leave it too high, and
 * every eviction counts again. Nothing is synced: the checksum catches what a power cut leaves. */
#include "pretrained/hub/disk_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "pretrained/hub/digest.h"
#include "pretrained/hub/layout.h"

#define USAGE_FILE "usage"
#define DRAFT_FILE "draft"
#define BLOCK_BYTES 4096
#define MAX_VALUE_BYTES ((size_t)1 << 30)
#define KEY_DIGITS (2 * sizeof(cache_key))

/* Eviction reads the whole folder, so it frees this share of the limit at a time. */
#define EVICTED_SHARE 8

#define LOCK_POLL_NANOSECONDS 200000
#define MAX_LOCK_POLLS 10000

struct disk_cache {
    int folder;
    uint64_t limit;
    atomic_bool stuck; /* The last wait for the lock failed: its holder may be suspended. */
};

typedef struct {
    char digits[KEY_DIGITS + 1];
} entry_name;

static entry_name name_of(cache_key key)
{
    entry_name name;
    write_hexadecimal(name.digits, key.bytes, sizeof key.bytes);
    return name;
}

/* It covers the key, so a renamed file is no hit. */
static uint64_t checksum(cache_key key, slice value)
{
    return hash_bytes(value.at, value.n) ^ hash_bytes(&key, sizeof key);
}

static uint64_t on_disk(uint64_t size)
{
    return (size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

/* A key of zeros, which running out of memory gives, is never stored. */
cache_key cache_key_of(slice recipe, slice text)
{
    uint64_t boundary = recipe.n;
    digester *d = digest_start(DIGEST_SHA256);
    digest_add(d, (slice){(const char *)&boundary, sizeof boundary});
    digest_add(d, recipe);
    digest_add(d, text);
    uint8_t digest[MAX_DIGEST_BYTES];
    cache_key key = {{0}};
    if (digest_finish(digest, d))
        memcpy(key.bytes, digest, sizeof key.bytes);
    return key;
}

/* The values tell of the user's texts, and decide scores, so the folder must be theirs alone. */
static int open_private_folder(void)
{
    buffer path = {};
    int folder = -1;
    if (add_user_cache(&path)) {
        buffer_printf(&path, "/hld/annotations/");
        if (!path.failed && make_parents(path.at, 0700))
            folder = open(path.at, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    buffer_free(&path);
    struct stat info;
    if (folder >= 0 && (fstat(folder, &info) != 0 || info.st_uid != geteuid() ||
                        ((info.st_mode & 077) && fchmod(folder, 0700) != 0))) {
        close(folder);
        return -1;
    }
    return folder;
}

disk_cache *disk_cache_open(uint64_t limit)
{
    disk_cache *cache = limit > 0 ? calloc(1, sizeof *cache) : nullptr;
    if (cache && (cache->folder = open_private_folder()) >= 0) {
        cache->limit = limit;
        return cache;
    }
    free(cache);
    return nullptr;
}

void disk_cache_close(disk_cache *cache)
{
    if (cache)
        close(cache->folder);
    free(cache);
}

static int open_in(const disk_cache *cache, const char *name, int flags)
{
    return openat(cache->folder, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
}

/* The kernel's own stamps are too coarse to order files used within milliseconds. */
static void mark_used(int file)
{
    struct timespec times[2];
    clock_gettime(CLOCK_REALTIME, &times[0]);
    times[1] = times[0];
    futimens(file, times);
}

static bool read_value(buffer *value, int file, cache_key key)
{
    uint64_t stored;
    struct stat info;
    if (fstat(file, &info) != 0 || (uint64_t)info.st_size - sizeof stored > MAX_VALUE_BYTES)
        return false;
    size_t n = (size_t)info.st_size - sizeof stored;
    char *bytes = buffer_room(value, (size_t)info.st_size);
    if (!bytes || read(file, bytes, (size_t)info.st_size) != info.st_size)
        return false;
    memcpy(&stored, bytes + n, sizeof stored);
    if (stored != checksum(key, (slice){bytes, n}))
        return false;
    value->n = n;
    return true;
}

bool disk_cache_get(buffer *value, disk_cache *cache, cache_key key)
{
    entry_name name = name_of(key);
    value->n = 0;
    int file = cache ? open_in(cache, name.digits, O_RDONLY) : -1;
    if (file < 0)
        return false;
    bool found = read_value(value, file, key);
    if (found)
        mark_used(file);
    close(file);
    return found;
}

typedef struct {
    int64_t used; /* In nanoseconds. */
    uint64_t size;
    entry_name name;
} entry;

typedef ARRAY(entry) entry_list;

static int by_use(const void *a, const void *b)
{
    const entry *x = a, *y = b;
    return (x->used > y->used) - (x->used < y->used);
}

static bool list_entries(entry_list *out, const disk_cache *cache)
{
    int descriptor = open_in(cache, ".", O_RDONLY | O_DIRECTORY);
    DIR *folder = descriptor >= 0 ? fdopendir(descriptor) : nullptr;
    if (!folder && descriptor >= 0)
        close(descriptor);
    bool ok = folder != nullptr;
    for (const struct dirent *file; ok && (file = readdir(folder));) {
        struct stat info;
        if (!is_digest(slice_of(file->d_name), KEY_DIGITS) ||
            fstatat(cache->folder, file->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        entry e = {.used = (int64_t)(info.st_mtim.tv_sec % INT32_MAX) * 1000000000 +
                           info.st_mtim.tv_nsec,
                   .size = on_disk((uint64_t)info.st_size)};
        memcpy(e.name.digits, file->d_name, sizeof e.name.digits);
        ok = array_push(out, e);
    }
    if (folder)
        closedir(folder);
    return ok;
}

/* Removes the least recently used until at most `most` bytes are held. Returns how many are. */
static uint64_t evict(const disk_cache *cache, uint64_t most)
{
    entry_list entries = {};
    uint64_t held = UINT64_MAX;
    if (list_entries(&entries, cache)) {
        held = 0;
        for (size_t i = 0; i < entries.n; i++)
            held += entries.at[i].size;
        if (entries.n > 0)
            qsort(entries.at, entries.n, sizeof *entries.at, by_use);
        for (size_t i = 0; i < entries.n && held > most; i++)
            if (unlinkat(cache->folder, entries.at[i].name.digits, 0) == 0)
                held -= entries.at[i].size;
    }
    free(entries.at);
    return held;
}

/* Counts `size` more bytes as held, after making room for them. */
static bool reserve(const disk_cache *cache, int usage, uint64_t size)
{
    uint64_t held, room = cache->limit - size;
    if (pread(usage, &held, sizeof held, 0) != sizeof held)
        held = evict(cache, room);
    if (held > room)
        held = evict(cache, room - MIN(room, cache->limit / EVICTED_SHARE));
    if (held > room)
        return false;
    held += size;
    return pwrite(usage, &held, sizeof held, 0) == sizeof held;
}

static bool write_value(const disk_cache *cache, cache_key key, slice value)
{
    int file = open_in(cache, DRAFT_FILE, O_WRONLY | O_CREAT | O_TRUNC);
    if (file < 0)
        return false;
    uint64_t sum = checksum(key, value);
    const struct iovec parts[] = {{(void *)value.at, value.n}, {&sum, sizeof sum}};
    bool written = writev(file, parts, COUNT_OF(parts)) == (ssize_t)(value.n + sizeof sum);
    mark_used(file);
    written = close(file) == 0 && written;
    entry_name name = name_of(key);
    if (written && renameat(cache->folder, DRAFT_FILE, cache->folder, name.digits) == 0)
        return true;
    unlinkat(cache->folder, DRAFT_FILE, 0);
    return false;
}

/* Waits a few seconds at most, and not at all after a wait has failed. */
static bool take_lock(disk_cache *cache, int usage)
{
    for (size_t polls = 0; flock(usage, LOCK_EX | LOCK_NB) != 0; polls++) {
        if (errno != EWOULDBLOCK || polls == MAX_LOCK_POLLS || atomic_load(&cache->stuck)) {
            atomic_store(&cache->stuck, true);
            return false;
        }
        nanosleep(&(struct timespec){.tv_nsec = LOCK_POLL_NANOSECONDS}, nullptr);
    }
    atomic_store(&cache->stuck, false);
    return true;
}

bool disk_cache_put(disk_cache *cache, cache_key key, slice value)
{
    static const cache_key no_key;
    uint64_t size = on_disk(value.n + sizeof(uint64_t));
    if (!cache || value.n > MAX_VALUE_BYTES || size > cache->limit ||
        memcmp(&key, &no_key, sizeof key) == 0)
        return false;
    /* Opened for each call, since threads that shared a descriptor would share its lock. */
    int usage = open_in(cache, USAGE_FILE, O_RDWR | O_CREAT);
    if (usage < 0)
        return false;
    bool kept =
        take_lock(cache, usage) && reserve(cache, usage, size) && write_value(cache, key, value);
    flock(usage, LOCK_UN); /* Closing is not enough while a forked child has a copy. */
    close(usage);
    return kept;
}
