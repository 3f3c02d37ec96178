#include "pretrained/transformer/device.h"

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
