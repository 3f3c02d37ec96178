/* Growing arrays and byte buffers. A zeroed one is empty, and none shrinks until it is freed. */
#ifndef HLD_BASE_ARRAY_H
#define HLD_BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t n, capacity;                                                                        \
    }

/* Returns `items`, perhaps moved. Out of memory, it leaves them and `*capacity` as they were. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Each is false when out of memory, and evaluates its arguments more than once. */
#define array_reserve(a, wanted)                                                                   \
    ((wanted) <= (a)->capacity ||                                                                  \
     ((a)->at = array_grow((a)->at, &(a)->capacity, wanted, sizeof *(a)->at),                      \
      (wanted) <= (a)->capacity))
#define array_resize(a, count) (array_reserve(a, count) && ((a)->n = (count), true))
#define array_push(a, ...) (array_reserve(a, (a)->n + 1) && ((a)->at[(a)->n++] = __VA_ARGS__, true))

/* Bytes that are not necessarily terminated, and belong to someone else. */
typedef struct {
    const char *at;
    size_t n;
} slice;

slice slice_of(const char *string);
bool slice_is(slice bytes, const char *string);
bool slice_is_any_case(slice bytes, const char *ascii);

/* Takes from `*rest` what comes before the first `separator`, and drops that separator. */
slice slice_take(slice *rest, char separator);

/* Each takes the first `n` bytes from `*rest`, which must have them. */
slice slice_cut(slice *rest, size_t n);
void slice_read(void *out, slice *rest, size_t n);

static inline bool is_ascii_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Without the ASCII white space at either end. */
slice slice_trim(slice bytes);

/* Running out of memory sets `failed` and drops the bytes, so a writer checks once, at the end. */
typedef struct {
    char *at;
    size_t n, capacity;
    bool failed;
} buffer;

/* Room for `count` more bytes at `at + n`, or null. */
char *buffer_room(buffer *b, size_t count);

/* Makes the contents `count` bytes that are yet to be written, even after a failure; or is null. */
void *buffer_reset(buffer *b, size_t count);

/* These are inline, since most calls add a few bytes whose number the compiler knows. */
static inline void buffer_add(buffer *b, const void *bytes, size_t count)
{
    char *room = count < b->capacity - b->n && !b->failed ? b->at + b->n : buffer_room(b, count);
    if (room && count > 0) {
        memcpy(room, bytes, count);
        b->n += count;
    }
}

static inline void buffer_puts(buffer *b, const char *string)
{
    buffer_add(b, string, strlen(string));
}

static inline void buffer_putc(buffer *b, char c)
{
    buffer_add(b, &c, 1);
}

/* Also leaves a terminator after the last byte. */
[[gnu::format(printf, 2, 3)]]
void buffer_printf(buffer *b, const char *format, ...);

/* The contents as a terminated string; "" if the buffer has failed. */
const char *buffer_string(buffer *b);

static inline slice buffer_slice(const buffer *b)
{
    return b->at ? (slice){b->at, b->n} : (slice){"", 0};
}

void buffer_free(buffer *b);

#endif
