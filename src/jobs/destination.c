#include "jobs/destination.h"

#include "base/error.h"

hld_status destination_open(destination *d, const char *path, size_t n_workers, hld_error *err)
{
    slice name = slice_of(path);
    TRY(compressor_open(&d->compressor, compression_from_name(&name), n_workers, err));
    return output_file_open(&d->file, path, err);
}

static hld_status put(destination *d, slice bytes, bool last, hld_error *err)
{
    if (d->compressor)
        TRY(compress_next(&bytes, d->compressor, bytes, last, err));
    return output_file_write(d->file, bytes, err);
}

hld_status destination_write(destination *d, slice bytes, hld_error *err)
{
    d->has_contents |= bytes.n > 0;
    return put(d, bytes, false, err);
}

hld_status destination_commit(destination *d, hld_error *err)
{
    if (!d->file)
        return HLD_OK;
    TRY(put(d, slice_of(""), true, err));
    return output_file_commit(d->file, err);
}

void destination_close(destination *d)
{
    compressor_close(d->compressor);
    output_file_close(d->file);
}
