/* Memory for large arrays of numbers. */
#ifndef HLD_BASE_PAGES_H
#define HLD_BASE_PAGES_H

#include <stdlib.h>
#include <sys/mman.h>

#define CACHE_LINE ((size_t)64)
#define HUGE_PAGE ((size_t)2 << 20)

static inline size_t round_up(size_t n, size_t unit)
{
    return (n + unit - 1) / unit * unit;
}

/* Not cleared; null when out of memory; for `free`. Huge pages spare most page faults. */
static inline void *allocate_pages(size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes + !bytes) != 0)
        return nullptr;
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

#endif
