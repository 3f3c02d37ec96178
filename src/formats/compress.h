/* Writes one gzip member or zstd frame, a piece at a time. */
#ifndef HLD_FORMATS_COMPRESS_H
#define HLD_FORMATS_COMPRESS_H

#include "base/array.h"
#include "hld.h"

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD
} compression;

/* Whether a file's name has that ending, in any letter case. If so, it is taken off. */
bool take_ending(slice *name, const char *ending);

/* Goes by the ending, which it takes off `*name`. */
compression compression_from_name(slice *name);

typedef struct compressor compressor;

/* `*out` is null for COMPRESSION_NONE. zstd uses some threads of its own beside many workers. */
hld_status compressor_open(compressor **out, compression kind, size_t n_workers, hld_error *err);
void compressor_close(compressor *c);

/* `*out` lasts until the next call. It may hold bytes back until the call with `last`. */
hld_status compress_next(slice *out, compressor *c, slice bytes, bool last, hld_error *err);

#endif
