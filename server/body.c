#include "body.h"

#include <json-c/json.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CAPACITY 1000

static bool grow(body *b, size_t wanted)
{
    size_t capacity = wanted + wanted / 4 + LEAST_CAPACITY, added = capacity - b->capacity;
    char *moved = atomic_fetch_add(&b->budget->used, added) + added <= b->budget->limit
                      ? realloc(b->at, capacity)
                      : nullptr;
    if (!moved) {
        b->budget->used -= added;
        return false;
    }
    b->at = moved;
    b->capacity = capacity;
    return true;
}

void body_add(body *b, const char *bytes, size_t count)
{
    b->failed = b->failed || (b->n + count >= b->capacity && !grow(b, b->n + count));
    if (b->failed)
        return;
    if (count > 0)
        memcpy(b->at + b->n, bytes, count);
    b->n += count;
    b->at[b->n] = '\0';
}

void body_puts(body *b, const char *string)
{
    body_add(b, string, strlen(string));
}

void body_printf(body *b, const char *format, ...)
{
    char piece[512];
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(piece, sizeof piece, format, args);
    va_end(args);
    b->failed |= length >= sizeof piece;
    body_add(b, piece, length);
}

void body_add_json_string(body *b, const char *text, size_t length)
{
    json_object *string = json_object_new_string_len(text, (int)length);
    const char *json =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : nullptr;
    if (json)
        body_puts(b, json);
    else
        b->failed = true;
    json_object_put(string);
}

void body_free(body *b)
{
    if (b->capacity > 0)
        b->budget->used -= b->capacity;
    free(b->at);
    *b = (body){.budget = b->budget};
}
