#include "formats/row_json.h"

#include <string.h>

/* With its quotes; 0 if it is not closed or has a control code that is not escaped. */
static size_t string_length(slice json)
{
    for (size_t i = 1; i < json.n && (unsigned char)json.at[i] >= ' '; i++) {
        if (json.at[i] == '"')
            return i + 1;
        i += json.at[i] == '\\';
    }
    return 0;
}

/* Copies one member without its white space, and takes the comma or brace after it too. False for
 * what json-c reads and the standard forbids. */
static bool copy_member(buffer *out, slice *rest, bool *is_last)
{
    for (size_t depth = 0; rest->n > 0;) {
        char c = *rest->at;
        size_t length = c == '"' ? string_length(*rest) : 1;
        if (length == 0 || c == '\'' || c == '/')
            return false;
        slice piece = slice_cut(rest, length);
        *is_last = c == '}';
        if (depth == 0 && (c == ',' || c == '}'))
            return true;
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if ((unsigned char)c > ' ')
            buffer_add(out, piece.at, piece.n);
    }
    return false;
}

static bool copy_members(buffer *out, slice object, const char *without)
{
    size_t start = out->n, n_without = strlen(without);
    object = slice_trim(object);
    bool sound = object.n > 0 && *slice_cut(&object, 1).at == '{';
    for (bool is_last = false; sound && !is_last;) {
        size_t before = out->n;
        buffer_puts(out, before > start ? "," : "");
        size_t name = out->n + 1;
        sound = copy_member(out, &object, &is_last);
        if (out->n < name ||
            (out->n > name + n_without && memcmp(out->at + name, without, n_without) == 0))
            out->n = before;
    }
    out->n = sound ? out->n : start;
    return sound;
}

bool open_row_json(buffer *out, const document *doc, const char *without)
{
    if (!doc->row || !row_is_object(doc->row))
        return false;
    buffer_putc(out, '{');
    if (!copy_members(out, row_source(doc->row), without)) {
        const char *json = row_as_json(doc->row);
        out->failed |= !json || !copy_members(out, slice_of(json), without);
    }
    return true;
}
