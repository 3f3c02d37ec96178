#include "formats/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/decompress.h"
#include "text/unicode.h"

#define CHUNK_SIZE ((size_t)64 << 10)
#define BYTE_ORDER_MARK_SIZE 4

struct input_stream {
    int fd;
    uint64_t position;
    char chunk[CHUNK_SIZE];
    slice unread; /* Of the chunk. */
    bool file_ended;

    decompressor *decompressor;
    transcoder *transcoder;
    const char *encoding;
    bool encoding_known;
    buffer unpacked; /* Bytes on their way to the transcoder. */
};

/* Reads on, into the chunk behind its first `n_kept` bytes. */
static hld_status read_chunk(input_stream *s, size_t n_kept, hld_error *err)
{
    ssize_t n;
    do
        n = read(s->fd, s->chunk + n_kept, CHUNK_SIZE - n_kept);
    while (n < 0 && errno == EINTR);
    if (n < 0)
        return fail_system(err, "cannot read the file", errno);
    s->position += (uint64_t)n;
    s->file_ended = n == 0;
    s->unread = (slice){s->chunk, n_kept + (size_t)n};
    return HLD_OK;
}

static hld_status start(input_stream *s, const char *path, hld_error *err)
{
    s->fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open(path, O_RDONLY | O_CLOEXEC);
    if (s->fd < 0)
        return fail_system(err, "cannot open the file", errno);
    while (s->unread.n < COMPRESSION_MAGIC_SIZE && !s->file_ended)
        TRY(read_chunk(s, s->unread.n, err));
    return decompressor_open(&s->decompressor, s->unread, err);
}

hld_status stream_open(input_stream **out, const char *path, const char *encoding, hld_error *err)
{
    *out = NULL;
    input_stream *s = calloc(1, sizeof *s);
    if (!s)
        return fail_memory(err);
    s->encoding = encoding ? encoding : "UTF-8";
    hld_status status = start(s, path, err);
    if (status == HLD_OK)
        *out = s;
    else
        stream_close(s);
    return status;
}

void stream_close(input_stream *stream)
{
    if (!stream)
        return;
    if (stream->fd >= 0)
        close(stream->fd);
    decompressor_close(stream->decompressor);
    transcoder_close(stream->transcoder);
    buffer_free(&stream->unpacked);
    free(stream);
}

/* Appends at least one byte of the file's unpacked contents, unless they have ended. */
static hld_status unpack(buffer *out, input_stream *s, bool *ended, hld_error *err)
{
    for (size_t before = out->n;;) {
        if (s->decompressor) {
            TRY(decompress(out, s->decompressor, &s->unread, CHUNK_SIZE, err));
        } else {
            buffer_add(out, s->unread.at, s->unread.n);
            s->unread.n = 0;
        }
        if (out->failed)
            return fail_memory(err);
        if (out->n > before)
            return HLD_OK;
        if (s->unread.n > 0)
            continue;
        if (s->file_ended) {
            *ended = true;
            return s->decompressor ? decompressor_finish(s->decompressor, err) : HLD_OK;
        }
        TRY(read_chunk(s, 0, err));
    }
}

hld_status stream_read(buffer *out, input_stream *s, bool *ended, hld_error *err)
{
    *ended = false;
    if (s->encoding_known && !s->transcoder)
        return unpack(out, s, ended, err);

    hld_status status;
    s->unpacked.n = 0;
    do
        status = unpack(&s->unpacked, s, ended, err);
    while (!s->encoding_known && s->unpacked.n < BYTE_ORDER_MARK_SIZE && !*ended && !status);

    slice bytes = buffer_slice(&s->unpacked);
    if (!s->encoding_known) {
        size_t mark_size;
        const char *marked = encoding_from_mark(bytes, &mark_size);
        bytes = (slice){bytes.at + mark_size, bytes.n - mark_size};
        s->encoding_known = true;
        TRY(transcoder_open(&s->transcoder, marked ? marked : s->encoding, err));
    }
    if (s->transcoder)
        TRY(transcode(out, s->transcoder, bytes, *ended && status == HLD_OK, err));
    else
        buffer_add(out, bytes.at, bytes.n);
    return out->failed ? fail_memory(err) : status;
}

uint64_t stream_position(const input_stream *stream)
{
    return stream->position - stream->unread.n;
}
