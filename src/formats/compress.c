#include "formats/compress.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"

#define STEP_BYTES ((size_t)128 << 10)
#define GZIP_WINDOW (15 + 16) /* The largest, and with gzip's header. */
#define GZIP_MEMORY_LEVEL 8

/* On prose, gzip's usual level is slower than one worker scores. */
#define GZIP_LEVEL 1

/* One thread of zstd keeps up with about this many that score. */
#define WORKERS_PER_ZSTD_THREAD 4

struct compressor {
    ZSTD_CCtx *zstd; /* Null for gzip. */
    z_stream gzip;
    buffer out;
};

bool take_ending(slice *name, const char *ending)
{
    size_t n = strlen(ending);
    bool has = name->n > n && slice_is_any_case((slice){name->at + name->n - n, n}, ending);
    name->n -= has ? n : 0;
    return has;
}

compression compression_from_name(slice *name)
{
    if (take_ending(name, ".gz"))
        return COMPRESSION_GZIP;
    return take_ending(name, ".zst") || take_ending(name, ".zstd") ? COMPRESSION_ZSTD
                                                                   : COMPRESSION_NONE;
}

hld_status compressor_open(compressor **out, compression kind, size_t n_workers, hld_error *err)
{
    *out = nullptr;
    if (kind == COMPRESSION_NONE)
        return HLD_OK;
    compressor *c = calloc(1, sizeof *c);
    if (c && kind == COMPRESSION_ZSTD && (c->zstd = ZSTD_createCCtx()) != nullptr) {
        ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_checksumFlag, 1);
        /* A zstd that was built without threads refuses this, and works on the caller's. */
        ZSTD_CCtx_setParameter(c->zstd, ZSTD_c_nbWorkers,
                               (int)(n_workers / WORKERS_PER_ZSTD_THREAD));
    } else if (!c || kind == COMPRESSION_ZSTD ||
               deflateInit2(&c->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                            Z_DEFAULT_STRATEGY) != Z_OK) {
        free(c);
        return fail_memory(err);
    }
    *out = c;
    return HLD_OK;
}

void compressor_close(compressor *c)
{
    if (!c)
        return;
    if (c->zstd)
        ZSTD_freeCCtx(c->zstd);
    else
        deflateEnd(&c->gzip);
    buffer_free(&c->out);
    free(c);
}

/* Each step fills room for STEP_BYTES, and sets `*ended` once the stream is whole. */
static bool zstd_step(compressor *c, slice *bytes, bool last, bool *ended)
{
    ZSTD_inBuffer input = {bytes->at, bytes->n, 0};
    ZSTD_outBuffer output = {c->out.at + c->out.n, STEP_BYTES, 0};
    size_t left =
        ZSTD_compressStream2(c->zstd, &output, &input, last ? ZSTD_e_end : ZSTD_e_continue);
    slice_cut(bytes, input.pos);
    c->out.n += output.pos;
    *ended = left == 0;
    return !ZSTD_isError(left);
}

static bool gzip_step(compressor *c, slice *bytes, bool last, bool *ended)
{
    size_t n = MIN(bytes->n, STEP_BYTES);
    c->gzip.next_in = (const Bytef *)bytes->at;
    c->gzip.avail_in = (uInt)n;
    c->gzip.next_out = (Bytef *)c->out.at + c->out.n;
    c->gzip.avail_out = STEP_BYTES;
    int outcome = deflate(&c->gzip, last && n == bytes->n ? Z_FINISH : Z_NO_FLUSH);
    slice_cut(bytes, n - c->gzip.avail_in);
    c->out.n += STEP_BYTES - c->gzip.avail_out;
    *ended = outcome == Z_STREAM_END;
    return outcome == Z_OK || *ended;
}

hld_status compress_next(slice *out, compressor *c, slice bytes, bool last, hld_error *err)
{
    c->out.n = 0;
    for (bool ended = false; bytes.n > 0 || (last && !ended);)
        if (!buffer_room(&c->out, STEP_BYTES) ||
            !(c->zstd ? zstd_step : gzip_step)(c, &bytes, last, &ended))
            return fail_memory(err);
    *out = buffer_slice(&c->out);
    return HLD_OK;
}
