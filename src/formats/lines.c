#include "formats/lines.h"

#include <string.h>

#include "base/error.h"
#include "formats/stream.h"

/* Hands over the whole lines in `pending`, and leaves the rest there. */
static hld_status take_lines(buffer *pending, size_t *number, line_function take, void *context,
                             hld_error *err)
{
    char *start = pending->at, *end = pending->at + pending->n;
    for (char *newline; (newline = memchr(start, '\n', (size_t)(end - start))) != nullptr;
         ++*number) {
        char *stop = newline > start && newline[-1] == '\r' ? newline - 1 : newline;
        *stop = '\0';
        TRY(take(context, (slice){start, (size_t)(stop - start)}, err));
        start = newline + 1;
    }
    pending->n = (size_t)(end - start);
    memmove(pending->at, start, pending->n);
    if (pending->n > MAX_LINE_BYTES)
        return fail(err, HLD_ERR_INPUT, "the line is over the limit of %zu MiB",
                    MAX_LINE_BYTES >> 20);
    return HLD_OK;
}

hld_status read_lines(const char *path, line_function take, void *context, hld_error *err)
{
    hld_error cause;
    input_stream *stream;
    hld_status status = stream_open(&stream, &(stream_source){.path = path}, &cause);
    if (status != HLD_OK)
        return fail(err, status, "%s: %s", path, cause.message);

    buffer pending = {};
    size_t number = 1;
    for (bool ended = false; !ended && status == HLD_OK;) {
        status = stream_read(&pending, stream, &ended, &cause);
        if (ended)
            buffer_putc(&pending, '\n');
        if (status == HLD_OK)
            status = pending.failed || !pending.at
                         ? fail_memory(&cause)
                         : take_lines(&pending, &number, take, context, &cause);
    }
    buffer_free(&pending);
    stream_close(stream);
    return status ? fail(err, status, "%s, line %zu: %s", path, number, cause.message) : HLD_OK;
}
