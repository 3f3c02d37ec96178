#include "formats/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/decompress.h"
#include "formats/expansion.h"
#include "text/unicode.h"

#define CHUNK_SIZE ((size_t)64 << 10)
#define BYTE_ORDER_MARK_SIZE 4

struct input_stream {
    stream_source source;
    int fd;
    uint64_t position, yield, n_unpacked;
    SHA2_CTX digest;
    slice unread; /* Of the chunk. */
    bool file_ended;

    decompressor *decompressor;
    transcoder *transcoder;
    bool encoding_known;
    enum {
        ENDINGS_UNKNOWN,
        ENDINGS_KEPT,
        ENDINGS_BARE_RETURNS
    } endings;
    buffer unpacked; /* Bytes on their way to the transcoder. */
    bool unpacked_all;
    hld_error fault; /* What came after those bytes. */

    char chunk[]; /* [CHUNK_SIZE] */
};

static hld_status read_source(input_stream *s, char *out, size_t size, size_t *n, hld_error *err)
{
    if (s->source.path) {
        ssize_t got;
        do
            got = read(s->fd, out, size);
        while (got < 0 && errno == EINTR);
        *n = (size_t)got;
        return got < 0 ? fail_system(err, "cannot read the file", errno) : HLD_OK;
    }
    if (s->source.read)
        return s->source.read(s->source.context, out, size, n, err);
    *n = MIN(size, s->source.bytes.n);
    if (*n > 0)
        slice_read(out, &s->source.bytes, *n);
    return HLD_OK;
}

/* Reads on, into the chunk behind its first `n_kept` bytes. */
static hld_status read_chunk(input_stream *s, size_t n_kept, hld_error *err)
{
    size_t n;
    TRY(read_source(s, s->chunk + n_kept, CHUNK_SIZE - n_kept, &n, err));
    if (s->source.digest)
        SHA256Update(&s->digest, (const uint8_t *)s->chunk + n_kept, n);
    s->position += n;
    s->file_ended = n == 0;
    s->unread = (slice){s->chunk, n_kept + n};
    return HLD_OK;
}

static hld_status add_decompressed(buffer *out, input_stream *s, hld_error *err)
{
    uint64_t packed = s->source.outer_size ? s->source.outer_size : s->position;
    if (swells_too_far(s->n_unpacked, packed, FREE_STREAM_BYTES))
        return fail_bomb(err, ", so the rest was not read; unpack it");
    char *room = buffer_room(out, CHUNK_SIZE);
    if (!room)
        return fail_memory(err);
    size_t n;
    hld_status status = decompress(room, CHUNK_SIZE, &n, s->decompressor, &s->unread, err);
    out->n += n;
    s->n_unpacked += n;
    return status;
}

/* Appends at least one byte of the file's unpacked contents, unless they have ended. */
static hld_status unpack(buffer *out, input_stream *s, bool *ended, hld_error *err)
{
    for (size_t before = out->n;;) {
        if (s->decompressor) {
            TRY(add_decompressed(out, s, err));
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

static void unpack_at_least(input_stream *s, size_t n)
{
    while (s->unpacked.n < n && !s->unpacked_all && !s->fault.code)
        unpack(&s->unpacked, s, &s->unpacked_all, &s->fault);
}

static hld_status start(input_stream *s, hld_error *err)
{
    const char *path = s->source.path;
    if (path) {
        s->fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_RDONLY | O_CLOEXEC);
        if (s->fd < 0)
            return fail_system(err, "cannot open the file", errno);
    }
    SHA256Init(&s->digest);
    while (s->unread.n < COMPRESSION_MAGIC_SIZE && !s->file_ended)
        TRY(read_chunk(s, s->unread.n, err));
    TRY(decompressor_open(&s->decompressor, s->unread, err));
    unpack_at_least(s, BYTE_ORDER_MARK_SIZE);
    return s->unpacked.n == 0 && s->fault.code ? fail(err, s->fault.code, "%s", s->fault.message)
                                               : HLD_OK;
}

hld_status stream_open(input_stream **out, const stream_source *source, hld_error *err)
{
    *out = nullptr;
    input_stream *s = malloc(sizeof *s + CHUNK_SIZE);
    if (!s)
        return fail_memory(err);
    *s = (input_stream){.source = *source, .fd = -1};
    hld_status status = start(s, err);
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

slice stream_peek(const input_stream *stream)
{
    return buffer_slice(&stream->unpacked);
}

void stream_keep_bytes(input_stream *stream)
{
    stream->encoding_known = true;
    stream->endings = ENDINGS_KEPT;
}

static hld_status read_converted(buffer *out, input_stream *s, bool *ended, hld_error *err)
{
    *ended = false;
    if (s->encoding_known && !s->transcoder && s->unpacked.n == 0)
        return unpack(out, s, ended, err);

    unpack_at_least(s, 1);
    slice bytes = buffer_slice(&s->unpacked);
    s->unpacked.n = 0;
    *ended = s->unpacked_all;
    if (!s->encoding_known) {
        size_t mark_size;
        const char *encoding = encoding_from_mark(bytes, &mark_size);
        encoding = encoding ? encoding : s->source.encoding;
        slice_cut(&bytes, mark_size);
        s->encoding_known = true;
        if (encoding)
            TRY(transcoder_open(&s->transcoder, encoding, err));
    }
    if (s->transcoder)
        TRY(transcode(out, s->transcoder, bytes, *ended && !s->fault.code, err));
    else
        buffer_add(out, bytes.at, bytes.n);
    if (out->failed)
        return fail_memory(err);
    return s->fault.code ? fail(err, s->fault.code, "%s", s->fault.message) : HLD_OK;
}

static void mend_line_endings(input_stream *s, char *bytes, size_t n)
{
    if (s->endings == ENDINGS_UNKNOWN) {
        const char *feed = memchr(bytes, '\n', n);
        /* One before the feed or at the very end may be half of a pair. */
        size_t reach = feed ? (size_t)(feed - bytes) : n;
        const char *first = reach > 1 ? memchr(bytes, '\r', reach - 1) : nullptr;
        s->endings = first && (!feed || first + 2 < feed) ? ENDINGS_BARE_RETURNS
                     : feed                               ? ENDINGS_KEPT
                                                          : ENDINGS_UNKNOWN;
    }
    for (size_t i = 0; s->endings == ENDINGS_BARE_RETURNS && i < n; i++)
        if (bytes[i] == '\r' && (i + 1 == n || bytes[i + 1] != '\n'))
            bytes[i] = '\n';
}

hld_status stream_read(buffer *out, input_stream *stream, bool *ended, hld_error *err)
{
    size_t start = out->n;
    hld_status status = read_converted(out, stream, ended, err);
    stream->yield += out->n - start;
    if (out->n > start)
        mend_line_endings(stream, out->at + start, out->n - start);
    return status;
}

uint64_t stream_yield(const input_stream *stream)
{
    return stream->yield;
}

uint64_t stream_position(const input_stream *stream)
{
    return stream->position - stream->unread.n;
}

int stream_regular_file(const input_stream *stream, uint64_t *size)
{
    struct stat info;
    if (stream->fd < 0 || stream->decompressor || fstat(stream->fd, &info) != 0 ||
        !S_ISREG(info.st_mode))
        return -1;
    *size = (uint64_t)info.st_size;
    return stream->fd;
}

void stream_digest(char hex[SHA256_HEX_SIZE], input_stream *stream)
{
    SHA256End(&stream->digest, hex);
}

void sha256_hex(char hex[SHA256_HEX_SIZE], slice bytes)
{
    SHA256Data((const uint8_t *)bytes.at, bytes.n, hex);
}
