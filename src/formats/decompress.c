#include "formats/decompress.h"

#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/error.h"

struct decompressor {
    ZSTD_DStream *zstd; /* Null for the other two. */
    bool is_gzip, in_header, between_frames;
    struct isal_gzip_header header;
    struct inflate_state deflate;
};

static bool starts_zstd(slice start)
{
    uint32_t magic = 0;
    if (start.n >= sizeof magic)
        memcpy(&magic, start.at, sizeof magic);
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static hld_status create(decompressor **out, bool is_gzip, hld_error *err)
{
    decompressor *d = *out = malloc(sizeof *d);
    if (!d)
        return fail_memory(err);
    d->zstd = nullptr;
    d->is_gzip = is_gzip;
    d->in_header = false;
    d->between_frames = true;
    return HLD_OK;
}

hld_status decompressor_open(decompressor **out, slice start, hld_error *err)
{
    *out = nullptr;
    bool is_gzip = start.n >= 2 && memcmp(start.at, "\x1f\x8b", 2) == 0;
    if (!is_gzip && !starts_zstd(start))
        return HLD_OK;
    TRY(create(out, is_gzip, err));
    return is_gzip || ((*out)->zstd = ZSTD_createDStream()) ? HLD_OK : fail_memory(err);
}

hld_status decompressor_open_deflate(decompressor **out, hld_error *err)
{
    return create(out, false, err);
}

void decompressor_close(decompressor *d)
{
    if (d)
        ZSTD_freeDStream(d->zstd);
    free(d);
}

/* Each step returns null, or what is wrong. */
static const char *step_zstd(decompressor *d, ZSTD_outBuffer *out, ZSTD_inBuffer *in)
{
    size_t result = ZSTD_decompressStream(d->zstd, out, in);
    d->between_frames = result == 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return "packed with --long, it needs much memory; pipe it through zstd -dc --long=31";
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : nullptr;
}

/* ISA-L reads a header that comes in pieces only if it is kept from one call to the next. */
static const char *step_deflate(decompressor *d, ZSTD_outBuffer *out, ZSTD_inBuffer *in)
{
    struct inflate_state *z = &d->deflate;
    if (d->between_frames) {
        isal_inflate_init(z);
        d->header = (struct isal_gzip_header){};
        d->in_header = d->is_gzip;
        z->crc_flag = d->is_gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_DEFLATE;
    }
    z->next_in = (uint8_t *)in->src;
    z->avail_in = (uint32_t)MIN(in->size, INT32_MAX);
    z->next_out = out->dst;
    z->avail_out = (uint32_t)MIN(out->size, INT32_MAX);
    int result = d->in_header ? isal_read_gzip_header(z, &d->header) : ISAL_DECOMP_OK;
    d->in_header = result != ISAL_DECOMP_OK;
    if (!d->in_header)
        result = isal_inflate(z);
    in->pos = (size_t)(z->next_in - (const uint8_t *)in->src);
    out->pos = (size_t)(z->next_out - (uint8_t *)out->dst);
    d->between_frames = z->block_state == ISAL_BLOCK_FINISH;
    return result >= 0                         ? nullptr
           : d->in_header                      ? "incorrect header"
           : result == ISAL_INCORRECT_CHECKSUM ? "incorrect checksum"
                                               : "invalid block";
}

hld_status decompress(char *out, size_t size, size_t *n, decompressor *d, slice *input,
                      hld_error *err)
{
    *n = 0;
    if (d->between_frames && input->n == 0)
        return HLD_OK;
    ZSTD_outBuffer written = {.size = size};
    written.dst = out;
    ZSTD_inBuffer taken = {input->at, input->n, 0};
    const char *fault = (d->zstd ? step_zstd : step_deflate)(d, &written, &taken);
    *n = written.pos;
    slice_cut(input, taken.pos);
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
