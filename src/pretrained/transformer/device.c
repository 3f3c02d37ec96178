#include "pretrained/transformer/device.h"

#include <string.h>

#include "base/error.h"

hld_status device_kind_named(const device_kind **out, const char *name, hld_error *err)
{
    *out = &cpu_device;
    if (!name || strcmp(name, cpu_device.name) == 0)
        return HLD_OK;
    return fail(err, HLD_ERR_ARGUMENT, "--device takes cpu, not \"%s\"", name);
}

void device_close(device *d)
{
    if (d)
        d->kind->close(d);
}

hld_status device_check(device *d, hld_error *err)
{
    hld_status status = d->failure.code;
    if (status != HLD_OK && err)
        *err = d->failure;
    d->failure.code = HLD_OK;
    return status;
}
