/* Streaming gzip, zstd and a zip's bare deflate. */
#ifndef HLD_FORMATS_DECOMPRESS_H
#define HLD_FORMATS_DECOMPRESS_H

#include "base/array.h"
#include "hld.h"

#define COMPRESSION_MAGIC_SIZE 4

typedef struct decompressor decompressor;

/* Goes by the first bytes of a file. `*out` is null if they are not compressed. */
hld_status decompressor_open(decompressor **out, slice start, hld_error *err);
hld_status decompressor_open_deflate(decompressor **out, hld_error *err);
void decompressor_close(decompressor *d);

/* Takes bytes from `*input` and fills `*n` of `size`, even where it fails. It may hold more back,
 * so the input is spent only when a call gives nothing. */
hld_status decompress(char *out, size_t size, size_t *n, decompressor *d, slice *input,
                      hld_error *err);

/* At the end of the file: an error unless that is also the end of a member or frame. */
hld_status decompressor_finish(const decompressor *d, hld_error *err);

#endif
