#define _GNU_SOURCE /* mremap */
#include "base/mapping.h"

#include <string.h>
#include <sys/mman.h>

#include "base/error.h"

/* Writing to a private mapping would not do: truncating a file takes away even the copied pages.
 * The copy is shared memory, which unlike private memory keeps its contents at MADV_DONTNEED. */
hld_status mapping_detach(slice mapped, hld_error *err)
{
    size_t n = mapped.n;
    void *copy = mmap(nullptr, n, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return fail_memory(err);
    memcpy(copy, mapped.at, n);
    if (mprotect(copy, n, PROT_READ) == 0 &&
        mremap(copy, n, n, MREMAP_MAYMOVE | MREMAP_FIXED, mapped.at) != MAP_FAILED)
        return HLD_OK;
    munmap(copy, n);
    return fail_memory(err);
}
