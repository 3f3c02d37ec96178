#include "pretrained/subword/normal_text.h"

#include "text/unicode.h"

void normal_text_clear(normal_text *text)
{
    text->bytes.n = text->origins.n = 0;
    text->bytes.failed = false;
}

/* Gives origins to the bytes that lack them. */
static void add_origins(normal_text *out, size_t first, size_t step)
{
    size_t n = out->bytes.n - out->origins.n;
    if (!array_reserve(&out->origins, out->bytes.n))
        out->bytes.failed = true;
    if (out->bytes.failed)
        return;
    for (size_t i = 0; i < n; i++)
        out->origins.at[out->origins.n + i] = (uint32_t)(first + i * step);
    out->origins.n += n;
}

void normal_text_add(normal_text *out, slice bytes, size_t origin)
{
    buffer_add(&out->bytes, bytes.at, bytes.n);
    add_origins(out, origin, 0);
}

void normal_text_add_character(normal_text *out, int32_t code_point, size_t origin)
{
    utf8_append(&out->bytes, code_point < 0 ? REPLACEMENT_CHARACTER : code_point);
    add_origins(out, origin, 0);
}

void normal_text_add_ascii(normal_text *out, slice ascii, size_t origin)
{
    buffer_add(&out->bytes, ascii.at, ascii.n);
    add_origins(out, origin, 1);
}

void normal_text_free(normal_text *text)
{
    buffer_free(&text->bytes);
    free(text->origins.at);
    *text = (normal_text){};
}
