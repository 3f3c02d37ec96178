#define _GNU_SOURCE /* memmem */
#include "formats/document.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <string.h>

#include "base/error.h"
#include "formats/csv_rows.h"
#include "formats/surrogates.h"
#include "text/normalise.h"

static json_object *find_member(json_object *object, slice name)
{
    json_object *near_match = nullptr;
    struct json_object_iterator at = json_object_iter_begin(object);
    const struct json_object_iterator end = json_object_iter_end(object);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *key = json_object_iter_peek_name(&at);
        if (slice_is(name, key))
            return json_object_iter_peek_value(&at);
        if (!near_match && slice_is_any_case(name, key))
            near_match = json_object_iter_peek_value(&at);
    }
    return near_match;
}

static json_object *find_field(json_object *value, slice name)
{
    while (name.n > 0 && json_object_is_type(value, json_type_object)) {
        json_object *member = find_member(value, name);
        if (member)
            return member;
        value = find_member(value, slice_take(&name, '.'));
    }
    return nullptr;
}

static slice as_text(json_object *value)
{
    if (json_object_is_type(value, json_type_string))
        return (slice){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
    const char *json = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    return slice_of(json ? json : "");
}

bool document_field(slice *out, const document *doc, const char *name)
{
    json_object *value = find_field(doc->row, slice_of(name));
    if (value)
        *out = as_text(value);
    return value != nullptr;
}

static hld_status parse_row(document *doc, slice bytes, hld_error *err)
{
    if (!doc->parser && !(doc->parser = json_tokener_new_ex(MAX_JSON_DEPTH)))
        return fail_memory(err);
    json_tokener_reset(doc->parser);
    /* With the terminator, which tells the parser that nothing more will come. */
    doc->row = json_tokener_parse_ex(doc->parser, bytes.at, (int)bytes.n + 1);
    enum json_tokener_error fault = json_tokener_get_error(doc->parser);
    size_t used = MIN(json_tokener_get_parse_end(doc->parser), bytes.n);
    if (fault != json_tokener_success && fault != json_tokener_continue)
        return fail(err, HLD_ERR_INPUT, "not valid JSON: %s at byte %zu of the row",
                    json_tokener_error_desc(fault), used + 1);
    if (fault == json_tokener_continue)
        return fail(err, HLD_ERR_INPUT, "not valid JSON: the row is cut short");
    if (used < bytes.n && !slice_is((slice){bytes.at + used, bytes.n - used}, ","))
        return fail(err, HLD_ERR_INPUT, "not valid JSON: more follows the row's end at byte %zu",
                    used + 1);
    return HLD_OK;
}

static hld_status fail_no_text(const document *doc, hld_error *err)
{
    if (!json_object_is_type(doc->row, json_type_object))
        return fail(err, HLD_ERR_INPUT, "the row is a JSON %s, not an object or a string",
                    json_type_to_name(json_object_get_type(doc->row)));
    json_object *value = find_field(doc->row, slice_of(doc->text_field));
    if (value || json_object_object_get_ex(doc->row, doc->text_field, nullptr))
        return fail(err, HLD_ERR_INPUT, "the field \"%s\" is a JSON %s, not a string",
                    doc->text_field, json_type_to_name(json_object_get_type(value)));

    struct json_object_iterator at = json_object_iter_begin(doc->row);
    const struct json_object_iterator end = json_object_iter_end(doc->row);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        json_object *member = json_object_iter_peek_value(&at);
        if (json_object_is_type(member, json_type_array) &&
            find_field(json_object_array_get_idx(member, 0), slice_of(doc->text_field)))
            return fail(err, HLD_ERR_INPUT,
                        "the rows are inside \"%.60s\"; put that array at the top level",
                        json_object_iter_peek_name(&at));
    }

    buffer names = {};
    at = json_object_iter_begin(doc->row);
    for (; !json_object_iter_equal(&at, &end) && names.n < 200; json_object_iter_next(&at))
        buffer_printf(&names, "%s\"%.60s\"", names.n ? ", " : "", json_object_iter_peek_name(&at));
    set_error(err, HLD_ERR_INPUT, "no field \"%s\" (the row has %s); name one with --text-field",
              doc->text_field, names.n ? buffer_string(&names) : "none");
    buffer_free(&names);
    return HLD_ERR_INPUT;
}

/* Only a text with U+FFFD costs a look at the escapes. */
static bool has_lone_surrogate(slice text, slice row)
{
    return memchr(text.at, '\xEF', text.n) && memmem(text.at, text.n, "\xEF\xBF\xBD", 3) &&
           find_lone_surrogate(row.at, row.n) < row.n;
}

static hld_status take_text(document *doc, hld_error *err)
{
    json_object *text = json_object_is_type(doc->row, json_type_string)
                            ? doc->row
                            : find_field(doc->row, slice_of(doc->text_field));
    if (!json_object_is_type(text, json_type_string))
        return fail_no_text(doc, err);
    doc->text = as_text(text);
    if (has_lone_surrogate(doc->text, doc->source))
        return fail(err, HLD_ERR_INPUT, LONE_SURROGATE);
    return HLD_OK;
}

static hld_status take_cells(document *doc, const record *r, hld_error *err)
{
    slice cells = doc->text;
    doc->text = cell_at(cells, r->text_column);
    if (!(doc->row = json_object_new_object()))
        return fail_memory(err);
    const char *name = doc->path;
    for (size_t i = 0; i < r->n_columns && cells.n > 0; i++) {
        name += strlen(name) + 1;
        slice cell = slice_take(&cells, '\0');
        json_object *value = json_object_new_string_len(cell.at, (int)cell.n);
        if (!value || json_object_object_add(doc->row, name, value) != 0) {
            json_object_put(value);
            return fail_memory(err);
        }
    }
    return HLD_OK;
}

static hld_status extract_text(document *doc, document_reader reader, hld_error *err)
{
    prose found = {};
    doc->extracted.n = 0;
    hld_status status = reader(&found, doc->text, err);
    if (status == HLD_OK)
        status = prose_write(&doc->extracted, &found, err);
    prose_free(&found);
    doc->text = buffer_slice(&doc->extracted);
    if (status == HLD_OK && doc->text.n == 0)
        return fail(err, HLD_ERR_INPUT,
                    "the document holds no text; if it has pictures of pages, ask for the original "
                    "or run OCR on them");
    return status;
}

static void take_id(document *doc, const record *r)
{
    json_object *id = find_field(doc->row, slice_of(doc->id_field));
    doc->lacks_id = !id && doc->row;
    if (r->in_table && id && slice_trim(as_text(id)).n == 0)
        id = nullptr;
    /* json-c has clamped an integer that reads as one of these. */
    if (json_object_is_type(id, json_type_int) &&
        (json_object_get_uint64(id) == UINT64_MAX || json_object_get_int64(id) == INT64_MIN))
        id = nullptr;
    doc->id_is_number = json_object_is_type(id, json_type_int);
    if (id) {
        doc->id = as_text(id);
        return;
    }
    doc->made_id.n = 0;
    buffer_puts(&doc->made_id, doc->path);
    if (r->row > 0)
        buffer_printf(&doc->made_id, ":%" PRIu64, r->row);
    doc->id = buffer_slice(&doc->made_id);
}

hld_status document_load(document *doc, const record_batch *batch, const record *r, hld_error *err)
{
    json_object_put(doc->row);
    doc->row = nullptr;
    doc->path = batch->bytes.at + r->path;
    doc->line = r->line;
    doc->unit = r->in_table ? "row" : "line";
    doc->sha256 = r->digest ? batch->bytes.at + r->digest : nullptr;
    doc->text = (slice){batch->bytes.at + r->start, r->n};
    doc->source = r->kind == RECORD_JSON ? doc->text : (slice){};

    hld_status status = HLD_OK;
    if (r->kind == RECORD_FAULT)
        status = fail(err, HLD_ERR_INPUT, "%s", doc->text.at);
    else if (r->kind == RECORD_JSON && (status = parse_row(doc, doc->text, err)) == HLD_OK)
        status = take_text(doc, err);
    else if (r->kind == RECORD_CELLS)
        status = take_cells(doc, r, err);
    else if (r->kind == RECORD_FILE && r->reader)
        status = extract_text(doc, r->reader, err);
    take_id(doc, r);
    return doc->made_id.failed ? fail_memory(err) : status;
}

void document_free(document *doc)
{
    json_object_put(doc->row);
    if (doc->parser)
        json_tokener_free(doc->parser);
    buffer_free(&doc->made_id);
    buffer_free(&doc->extracted);
    *doc = (document){.text_field = doc->text_field, .id_field = doc->id_field};
}
