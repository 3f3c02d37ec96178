/* msgpack-c asks for room for as many items as a list claims to have, and touches only those that
 * it reads. A false claim thus costs nothing, but ASan would report it. This refuses such a
 * request, as malloc may, and leaves every other allocation under libFuzzer's limit. */
#define _GNU_SOURCE /* RTLD_NEXT */
#include <dlfcn.h>

#include "fuzz/fuzz.h"

#define MAX_ROOM ((size_t)4 << 20)

HLD_API void *msgpack_zone_malloc_expand(void *zone, size_t size);

void *msgpack_zone_malloc_expand(void *zone, size_t size)
{
    static void *(*own)(void *, size_t);
    if (!own)
        *(void **)&own = dlsym(RTLD_NEXT, __func__);
    return size <= MAX_ROOM ? own(zone, size) : nullptr;
}
