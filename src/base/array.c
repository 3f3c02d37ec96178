#include "base/array.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > SIZE_MAX / 2 / item_size)
        return items;
    size_t count = MAX(wanted, *capacity + *capacity / 2 + 16);
    void *moved = realloc(items, count * item_size);
    if (!moved)
        return items;
    *capacity = count;
    return moved;
}

slice slice_of(const char *string)
{
    return (slice){string, strlen(string)};
}

bool slice_is(slice bytes, const char *string)
{
    return bytes.n == strlen(string) && (bytes.n == 0 || memcmp(bytes.at, string, bytes.n) == 0);
}

bool slice_is_any_case(slice bytes, const char *ascii)
{
    return bytes.n == strlen(ascii) && (bytes.n == 0 || strncasecmp(bytes.at, ascii, bytes.n) == 0);
}

slice slice_cut(slice *rest, size_t n)
{
    slice taken = {rest->at, n};
    *rest = (slice){rest->at + n, rest->n - n};
    return taken;
}

void slice_read(void *out, slice *rest, size_t n)
{
    memcpy(out, slice_cut(rest, n).at, n);
}

slice slice_take(slice *rest, char separator)
{
    if (rest->n == 0)
        return *rest;
    const char *found = memchr(rest->at, separator, rest->n);
    slice taken = slice_cut(rest, found ? (size_t)(found - rest->at) : rest->n);
    slice_cut(rest, found ? 1 : 0);
    return taken;
}

slice slice_trim(slice bytes)
{
    while (bytes.n > 0 && is_ascii_space(bytes.at[bytes.n - 1]))
        bytes.n--;
    while (bytes.n > 0 && is_ascii_space(bytes.at[0]))
        bytes = (slice){bytes.at + 1, bytes.n - 1};
    return bytes;
}

char *buffer_room(buffer *b, size_t count)
{
    /* The spare byte is for a terminator. */
    if (b->failed || count > SIZE_MAX / 2 || !array_reserve(b, b->n + count + 1)) {
        b->failed = true;
        return nullptr;
    }
    return b->at + b->n;
}

void *buffer_reset(buffer *b, size_t count)
{
    b->n = 0;
    b->failed = false;
    char *room = buffer_room(b, count);
    b->n = room ? count : 0;
    return room;
}

void buffer_printf(buffer *b, const char *format, ...)
{
    size_t wanted = 64;
    for (char *room; (room = buffer_room(b, wanted)) != nullptr;) {
        size_t available = b->capacity - b->n;
        va_list args;
        va_start(args, format);
        int written = vsnprintf(room, available, format, args);
        va_end(args);
        b->failed = written < 0;
        wanted = (size_t)written;
        if (wanted < available) {
            b->n += wanted;
            return;
        }
    }
}

const char *buffer_string(buffer *b)
{
    char *end = buffer_room(b, 0);
    if (!end)
        return "";
    *end = '\0';
    return b->at;
}

void buffer_free(buffer *b)
{
    free(b->at);
    *b = (buffer){};
}
