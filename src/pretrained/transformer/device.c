#include "pretrained/transformer/device.h"

#include <string.h>

#include "base/error.h"
#include "detect/shipped.h"

hld_status device_kind_named(const device_kind **out, const char *name, hld_error *err)
{
    *out = &cpu_device;
    if (!name || strcmp(name, cpu_device.name) == 0)
        return HLD_OK;
    const void *exported;
    TRY(library_export(&exported, "libhld-cuda", "hld_cuda_device", "build it with `make cuda`",
                       err));
    *out = exported;
    return HLD_OK;
}

void device_close(device *d)
{
    if (d)
        d->kind->close(d);
}

hld_status device_check(device *d, hld_error *err)
{
    if (d->kind->wait)
        d->kind->wait(d);
    hld_status status = d->failure.code;
    if (status != HLD_OK && err)
        *err = d->failure;
    d->failure.code = HLD_OK;
    return status;
}
