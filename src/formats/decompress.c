#include "formats/decompress.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/error.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct decompressor {
    ZSTD_DStream *zstd; /* Null for gzip. */
    z_stream gzip;
    bool between_frames;
};

static bool starts_zstd(slice start)
{
    uint32_t magic = 0;
    if (start.n >= sizeof magic)
        memcpy(&magic, start.at, sizeof magic);
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

hld_status decompressor_open(decompressor **out, slice start, hld_error *err)
{
    *out = nullptr;
    bool is_gzip = start.n >= 2 && memcmp(start.at, "\x1f\x8b", 2) == 0;
    if (!is_gzip && !starts_zstd(start))
        return HLD_OK;
    decompressor *d = calloc(1, sizeof *d);
    if (!d || (is_gzip ? inflateInit2(&d->gzip, GZIP_WINDOW_BITS) != Z_OK
                       : (d->zstd = ZSTD_createDStream()) == nullptr)) {
        free(d);
        return fail_memory(err);
    }
    *out = d;
    return HLD_OK;
}

void decompressor_close(decompressor *d)
{
    if (d && d->zstd)
        ZSTD_freeDStream(d->zstd);
    else if (d)
        inflateEnd(&d->gzip);
    free(d);
}

/* Each step returns null, or the library's words for what is wrong. */
static const char *step_zstd(decompressor *d, ZSTD_outBuffer *out, ZSTD_inBuffer *in)
{
    size_t result = ZSTD_decompressStream(d->zstd, out, in);
    d->between_frames = result == 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return "packed with --long, it needs much memory; pipe it through zstd -dc --long=31";
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : nullptr;
}

static const char *step_gzip(decompressor *d, ZSTD_outBuffer *out, ZSTD_inBuffer *in)
{
    z_stream *z = &d->gzip;
    if (d->between_frames)
        inflateReset(z);
    z->next_in = in->src;
    z->avail_in = (uInt)in->size;
    z->next_out = out->dst;
    z->avail_out = (uInt)out->size;
    int result = inflate(z, Z_NO_FLUSH);
    in->pos = in->size - z->avail_in;
    out->pos = out->size - z->avail_out;
    d->between_frames = result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
        return nullptr;
    return z->msg ? z->msg : zError(result);
}

hld_status decompress(buffer *out, decompressor *d, slice *input, size_t limit, hld_error *err)
{
    if (d->between_frames && input->n == 0)
        return HLD_OK;
    ZSTD_outBuffer written = {buffer_room(out, limit), limit, 0};
    ZSTD_inBuffer taken = {input->at, input->n, 0};
    if (!written.dst)
        return fail_memory(err);
    const char *fault = (d->zstd ? step_zstd : step_gzip)(d, &written, &taken);
    out->n += written.pos;
    *input = (slice){input->at + taken.pos, input->n - taken.pos};
    if (fault)
        return fail(err, HLD_ERR_INPUT, "the %s data cannot be unpacked from here on (%s)",
                    d->zstd ? "zstd" : "gzip", fault);
    return HLD_OK;
}

hld_status decompressor_finish(const decompressor *d, hld_error *err)
{
    if (d->between_frames)
        return HLD_OK;
    return fail(err, HLD_ERR_INPUT, "the %s data is cut short here; copy the file again",
                d->zstd ? "zstd" : "gzip");
}
