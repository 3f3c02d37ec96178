#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "kernels/kernels.h"

const kernel_set *kernel_set_at(size_t index)
{
    const kernel_set *sets[3] = {};
    size_t n = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw"))
        sets[n++] = &avx512_kernels;
    if (__builtin_cpu_supports("avx2"))
        sets[n++] = &avx2_kernels;
#endif
    sets[n++] = &plain_kernels;
    return index < n ? sets[index] : nullptr;
}

hld_status kernels_choose(const kernel_set **out, hld_error *err)
{
    const char *wanted = getenv("HLD_KERNELS");
    for (size_t i = 0; (*out = kernel_set_at(i)) != nullptr; i++)
        if (!wanted || !*wanted || strcmp(wanted, (*out)->name) == 0)
            return HLD_OK;
    return fail(err, HLD_ERR_ARGUMENT,
                "HLD_KERNELS is \"%s\", which this processor cannot run; unset it to use \"%s\"",
                wanted, kernel_set_at(0)->name);
}
