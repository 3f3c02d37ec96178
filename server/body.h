/* The bytes of a request or of an answer. All of them together stay within one budget. */
#ifndef HLD_SERVER_BODY_H
#define HLD_SERVER_BODY_H

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    atomic_size_t used;
    size_t limit;
} memory_budget;

/* Zero it and set `budget`. Running out sets `failed` and drops the bytes, so check at the end. */
typedef struct {
    memory_budget *budget;
    char *at; /* Terminated, unless null. */
    size_t n, capacity;
    bool failed;
} body;

void body_add(body *b, const char *bytes, size_t count);
void body_puts(body *b, const char *string);

/* For a few numbers and names: at most 512 bytes at a time. */
[[gnu::format(printf, 2, 3)]]
void body_printf(body *b, const char *format, ...);

/* With its quotes. */
void body_add_json_string(body *b, const char *text, size_t length);

/* Leaves it empty and ready for use. */
void body_free(body *b);

#endif
