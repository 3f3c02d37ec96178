/* A file that a job writes: compressed if its name says so, and there only once it is complete. */
#ifndef HLD_JOBS_DESTINATION_H
#define HLD_JOBS_DESTINATION_H

#include "base/output_file.h"
#include "formats/compress.h"

/* A zeroed one is not open, and may be committed and closed. */
typedef struct {
    output_file *file;
    compressor *compressor;
    bool replaces; /* Whether there is a file with contents at the path already. */
    bool has_contents;
} destination;

hld_status destination_open(destination *d, const char *path, size_t n_workers, hld_error *err);
hld_status destination_write(destination *d, slice bytes, hld_error *err);
hld_status destination_commit(destination *d, hld_error *err);

/* Discards whatever was not committed. */
void destination_close(destination *d);

#endif
