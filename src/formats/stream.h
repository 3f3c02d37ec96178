/* A file, standard input or bytes from elsewhere as UTF-8, with gzip or zstd and any other encoding
 * undone. */
#ifndef HLD_FORMATS_STREAM_H
#define HLD_FORMATS_STREAM_H

#include "base/array.h"
#include "hld.h"

#define SHA256_HEX_SIZE 65

typedef struct input_stream input_stream;

/* Fills up to `size` bytes; `*n` is 0 only at the end. */
typedef hld_status (*read_function)(void *context, char *out, size_t size, size_t *n,
                                    hld_error *err);

/* The first of `path`, `read` and `bytes` that is set gives the bytes. */
typedef struct {
    const char *path; /* "-" is standard input. */
    read_function read;
    void *context;
    slice bytes;

    const char *encoding; /* Null for UTF-8. A byte-order mark overrules it. */
    bool digest;
    uint64_t outer_size; /* Of the zip that it comes from, by which its expansion is judged. */
} stream_source;

hld_status stream_open(input_stream **out, const stream_source *source, hld_error *err);
void stream_close(input_stream *stream);

/* The first bytes, unpacked but not converted: four at least, unless there are fewer in all. They
 * last until the first stream_read, which hands them over again. */
slice stream_peek(const input_stream *stream);

/* Before the first stream_read: the bytes are not text, so no encoding applies. */
void stream_keep_bytes(input_stream *stream);

/* Appends the next bytes, if any: a few hundred kilobytes at most. What comes before a fault is
 * appended too. Where a text's first line ends in a bare carriage return, each of those becomes a
 * line feed. Messages do not name the file. */
hld_status stream_read(buffer *out, input_stream *stream, bool *ended, hld_error *err);

/* Bytes taken from the source so far. */
uint64_t stream_position(const input_stream *stream);

/* Bytes that stream_read has given so far. */
uint64_t stream_yield(const input_stream *stream);

/* The descriptor and size of a regular file that is not compressed, or -1. */
int stream_regular_file(const input_stream *stream, uint64_t *size);

/* Once, at the end of a source with `digest`: the SHA-256 of its bytes as they came. */
void stream_digest(char hex[SHA256_HEX_SIZE], input_stream *stream);

void sha256_hex(char hex[SHA256_HEX_SIZE], slice bytes);

#endif
