#include "arrow.h"

/* Arrow fixes the layout of these three, so that a consumer needs no library of its. */
typedef struct arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct arrow_schema **children, *dictionary;
    void (*release)(struct arrow_schema *);
    void *private_data;
} arrow_schema;

typedef struct arrow_array {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct arrow_array **children, *dictionary;
    void (*release)(struct arrow_array *);
    void *private_data;
} arrow_array;

typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, arrow_schema *out);
    int (*get_next)(struct arrow_stream *, arrow_array *out);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
} arrow_stream;

/* A row of a string_view column. A short text lies in the view itself, from `prefix` on. */
typedef struct {
    int32_t length;
    char prefix[4];
    int32_t buffer, offset;
} string_view;

#define LONGEST_INLINE_TEXT 12

enum {
    VALIDITY_BUFFER,
    VALUES_BUFFER, /* Offsets, views or dictionary indices. */
    FIRST_TEXT_BUFFER
};

static hld_text text_between(const arrow_array *array, int64_t start, int64_t end)
{
    const char *bytes = array->buffers[FIRST_TEXT_BUFFER];
    return start == end ? (hld_text){.bytes = ""}
                        : (hld_text){.bytes = bytes + start, .len = (size_t)(end - start)};
}

static hld_text viewed_text(const arrow_array *array, const string_view *view)
{
    const char *bytes = (const char *)view + offsetof(string_view, prefix);
    if (view->length > LONGEST_INLINE_TEXT)
        bytes = (const char *)array->buffers[FIRST_TEXT_BUFFER + view->buffer] + view->offset;
    return (hld_text){.bytes = bytes, .len = (size_t)view->length};
}

/* A capital is the unsigned type. */
static int64_t dictionary_index(char format, const void *indices, int64_t i)
{
    switch (format) {
    case 'c':
        return ((const int8_t *)indices)[i];
    case 'C':
        return ((const uint8_t *)indices)[i];
    case 's':
        return ((const int16_t *)indices)[i];
    case 'S':
        return ((const uint16_t *)indices)[i];
    case 'i':
        return ((const int32_t *)indices)[i];
    case 'I':
        return ((const uint32_t *)indices)[i];
    default:
        return ((const int64_t *)indices)[i];
    }
}

static bool is_null(const arrow_schema *schema, const arrow_array *array, int64_t row)
{
    if (schema->format[0] == 'n')
        return true;
    const uint8_t *validity = array->buffers[VALIDITY_BUFFER];
    int64_t i = array->offset + row;
    return validity && !(validity[i / 8] >> i % 8 & 1);
}

/* Binary columns ("z") are read as UTF-8 too, which the library checks either way. */
static hld_text plain_text(const arrow_schema *schema, const arrow_array *array, int64_t row)
{
    if (is_null(schema, array, row))
        return (hld_text){.fault = MISSING_TEXT};
    const void *values = array->buffers[VALUES_BUFFER];
    int64_t i = array->offset + row;
    switch (schema->format[0]) {
    case 'u':
    case 'z':
        return text_between(array, ((const int32_t *)values)[i], ((const int32_t *)values)[i + 1]);
    case 'U':
    case 'Z':
        return text_between(array, ((const int64_t *)values)[i], ((const int64_t *)values)[i + 1]);
    case 'v':
        return viewed_text(array, (const string_view *)values + i);
    default:
        return (hld_text){.fault = "the text is not a string: its column has another type"};
    }
}

static hld_text text_at(const arrow_schema *schema, const arrow_array *array, int64_t row)
{
    if (!schema->dictionary || is_null(schema, array, row))
        return plain_text(schema, array, row);
    int64_t index =
        dictionary_index(schema->format[0], array->buffers[VALUES_BUFFER], array->offset + row);
    if (index < 0 || index >= array->dictionary->length)
        return (hld_text){.fault = "the row's index is outside its column's dictionary"};
    return plain_text(schema->dictionary, array->dictionary, index);
}

/* A column of another flat type still gets a result for each row: readers infer such a type for a
 * batch that happens to hold only nulls or numbers. A nested one is the caller's mistake. */
static bool check_schema(const arrow_schema *schema)
{
    const arrow_schema *values = schema->dictionary ? schema->dictionary : schema;
    if (values->format[0] != '+' && !values->dictionary)
        return true;
    return PyErr_Format(PyExc_TypeError,
                        "expected one column of texts, not the nested Arrow type \"%s\"",
                        values->format);
}

static bool add_rows(text_block *block, const arrow_schema *schema, const arrow_array *array)
{
    for (int64_t row = 0; row < array->length; row++)
        if (!block_add(block, text_at(schema, array, row), nullptr))
            return false;
    return block_flush(block);
}

bool add_arrow_array(text_block *block, PyObject *capsules)
{
    PyObject *first, *second;
    if (!PyArg_Parse(capsules, "(OO)", &first, &second))
        return false;
    const arrow_schema *schema = PyCapsule_GetPointer(first, "arrow_schema");
    const arrow_array *array = schema ? PyCapsule_GetPointer(second, "arrow_array") : nullptr;
    return array && check_schema(schema) && add_rows(block, schema, array);
}

static bool check_stream(arrow_stream *stream, int error_number)
{
    if (error_number == 0)
        return true;
    const char *message = stream->get_last_error(stream);
    return PyErr_Format(PyExc_OSError, "cannot read the Arrow stream: %s",
                        message ? message : strerror(error_number));
}

static bool add_chunks(text_block *block, arrow_stream *stream, const arrow_schema *schema)
{
    for (arrow_array chunk; check_stream(stream, stream->get_next(stream, &chunk));) {
        if (!chunk.release)
            return true;
        bool added = add_rows(block, schema, &chunk);
        chunk.release(&chunk);
        if (!added)
            break;
    }
    return false;
}

bool add_arrow_stream(text_block *block, PyObject *capsule)
{
    arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    arrow_schema schema;
    if (!stream || !check_stream(stream, stream->get_schema(stream, &schema)))
        return false;
    bool added = check_schema(&schema) && add_chunks(block, stream, &schema);
    schema.release(&schema);
    return added;
}
