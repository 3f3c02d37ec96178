/* Values that are slow to compute, kept on disk between runs. The least recently used go first.
 * Any number of threads and processes may share a cache, and any of them may be killed. */
#ifndef HLD_PRETRAINED_HUB_DISK_CACHE_H
#define HLD_PRETRAINED_HUB_DISK_CACHE_H

#include <stdint.h>

#include "base/array.h"

typedef struct disk_cache disk_cache;

typedef struct {
    uint8_t bytes[16];
} cache_key;

/* `recipe` is all that decides the value besides the text: a version, digests, settings. Nobody
 * can write a text that has another's key. */
cache_key cache_key_of(slice recipe, slice text);

/* Opens hld/annotations in the user's cache folder, to hold `limit` bytes at most. Null where the
 * limit is 0 or the folder cannot be used. The functions below take that as an empty cache. */
disk_cache *disk_cache_open(uint64_t limit);
void disk_cache_close(disk_cache *cache);

/* Replaces the contents of `value`. False where the key is absent or its value is damaged. */
bool disk_cache_get(buffer *value, disk_cache *cache, cache_key key);

/* Says whether the value was kept. */
bool disk_cache_put(disk_cache *cache, cache_key key, slice value);

#endif
