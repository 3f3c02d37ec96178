/* A file or standard input as UTF-8, with gzip or zstd and any other encoding undone. */
#ifndef HLD_FORMATS_STREAM_H
#define HLD_FORMATS_STREAM_H

#include "base/array.h"
#include "hld.h"

typedef struct input_stream input_stream;

/* "-" is standard input. A byte-order mark overrules `encoding`, which may be NULL for UTF-8. */
hld_status stream_open(input_stream **out, const char *path, const char *encoding, hld_error *err);
void stream_close(input_stream *stream);

/* Appends the next bytes, if any: a few hundred kilobytes at most. What comes before a fault is
 * appended too. Messages do not name the file. */
hld_status stream_read(buffer *out, input_stream *stream, bool *ended, hld_error *err);

/* Bytes taken from the file so far. */
uint64_t stream_position(const input_stream *stream);

#endif
