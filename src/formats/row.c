#define _GNU_SOURCE /* memmem */
#include "formats/row.h"

#include <json-c/json.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/json_values.h"
#include "formats/missing_field.h"
#include "formats/surrogates.h"
#include "text/normalise.h"

#define MAX_JSON_DEPTH 64
#define MAX_JSON_VALUES 1000000

struct row_fields {
    slice source;

    /* Where the row is listed, the tree is built only for what the list cannot answer. */
    bool is_listed;
    member_list members;
    buffer strings;

    json_tokener *parser;
    json_object *tree;
};

row_fields *row_new(void)
{
    row_fields *row = calloc(1, sizeof *row);
    if (row && (row->parser = json_tokener_new_ex(MAX_JSON_DEPTH)))
        return row;
    free(row);
    return nullptr;
}

void row_free(row_fields *row)
{
    if (!row)
        return;
    json_object_put(row->tree);
    json_tokener_free(row->parser);
    free(row->members.at);
    buffer_free(&row->strings);
    free(row);
}

void row_clear(row_fields *row)
{
    json_object_put(row->tree);
    row->tree = nullptr;
    row->source = (slice){};
    row->is_listed = false;
    row->members.n = 0;
}

static hld_status parse(row_fields *row, hld_error *err)
{
    slice bytes = row->source;
    if (json_has_over(MAX_JSON_VALUES, bytes.at, bytes.n))
        return fail(err, HLD_ERR_INPUT,
                    "over the limit of %d values for one row; drop the fields that are not needed",
                    MAX_JSON_VALUES);
    json_tokener_reset(row->parser);
    /* With the terminator, which tells the parser that nothing more will come. */
    row->tree = json_tokener_parse_ex(row->parser, bytes.at, (int)bytes.n + 1);
    enum json_tokener_error fault = json_tokener_get_error(row->parser);
    size_t used = MIN(json_tokener_get_parse_end(row->parser), bytes.n);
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

hld_status row_take_json(row_fields *row, slice json, hld_error *err)
{
    row_clear(row);
    row->source = json;
    row->is_listed = skim_json_object(&row->members, &row->strings, json);
    return row->is_listed ? HLD_OK : parse(row, err);
}

hld_status row_take_cells(row_fields *row, slice cells, const char *names, size_t n_names,
                          hld_error *err)
{
    row_clear(row);
    row->is_listed = true;
    for (size_t i = 0; i < n_names && cells.n > 0; i++) {
        json_member cell = {slice_of(names), slice_take(&cells, '\0'), VALUE_STRING};
        if (!array_push(&row->members, cell))
            return fail_memory(err);
        names += cell.name.n + 1;
    }
    return HLD_OK;
}

static json_object *tree_of_cells(const member_list *cells)
{
    json_object *tree = json_object_new_object();
    for (size_t i = 0; tree && i < cells->n; i++) {
        const json_member *cell = &cells->at[i];
        json_object *value = json_object_new_string_len(cell->value.at, (int)cell->value.n);
        if (!value || json_object_object_add(tree, cell->name.at, value) != 0) {
            json_object_put(value);
            json_object_put(tree);
            return nullptr;
        }
    }
    return tree;
}

static json_object *tree_of(row_fields *row)
{
    if (row->is_listed && !row->tree && row->source.n > 0)
        parse(row, nullptr);
    else if (row->is_listed && !row->tree)
        row->tree = tree_of_cells(&row->members);
    return row->tree;
}

bool row_exists(const row_fields *row)
{
    return row->is_listed || row->tree;
}

bool row_is_object(const row_fields *row)
{
    return row->is_listed || json_object_is_type(row->tree, json_type_object);
}

slice row_source(const row_fields *row)
{
    return row->source;
}

const char *row_as_json(row_fields *row)
{
    json_object *tree = tree_of(row);
    return tree ? json_object_to_json_string_ext(tree, JSON_C_TO_STRING_NOSLASHESCAPE) : nullptr;
}

/* Of two with one name, the last counts. */
static const json_member *find_listed(const member_list *members, slice name)
{
    for (size_t i = members->n; i-- > 0;)
        if (members->at[i].name.n == name.n && !memcmp(members->at[i].name.at, name.at, name.n))
            return &members->at[i];
    return nullptr;
}

static const json_member *find_listed_in_any_case(const member_list *members, slice name)
{
    const json_member *found = find_listed(members, name);
    for (size_t i = 0; !found && i < members->n; i++)
        if (members->at[i].name.n == name.n && members->at[i].kind != VALUE_NULL &&
            strncasecmp(members->at[i].name.at, name.at, name.n) == 0)
            found = find_listed(members, members->at[i].name);
    return found;
}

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

static value_kind as_text(slice *out, json_object *value)
{
    if (!value)
        return VALUE_NULL;
    if (json_object_is_type(value, json_type_string)) {
        *out = (slice){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
        return VALUE_STRING;
    }
    const char *json = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    *out = slice_of(json ? json : "");
    if (!json_object_is_type(value, json_type_int))
        return VALUE_OTHER;
    bool is_clamped =
        json_object_get_uint64(value) == UINT64_MAX || json_object_get_int64(value) == INT64_MIN;
    return is_clamped ? VALUE_HUGE_INTEGER : VALUE_INTEGER;
}

value_kind row_field(slice *out, row_fields *row, const char *name)
{
    if (row->is_listed && *name) {
        const json_member *found = find_listed_in_any_case(&row->members, slice_of(name));
        if (found && (found->kind == VALUE_STRING || found->kind == VALUE_INTEGER)) {
            *out = found->value;
            return found->kind;
        }
        if ((!found || found->kind == VALUE_NULL) && !strchr(name, '.'))
            return VALUE_NULL;
    }
    return as_text(out, find_field(tree_of(row), slice_of(name)));
}

static hld_status fail_no_text(json_object *tree, const char *name, hld_error *err)
{
    if (!json_object_is_type(tree, json_type_object))
        return fail(err, HLD_ERR_INPUT, "the row is a JSON %s, not an object or a string",
                    json_type_to_name(json_object_get_type(tree)));
    json_object *value = find_field(tree, slice_of(name));
    if (value || json_object_object_get_ex(tree, name, nullptr))
        return fail(err, HLD_ERR_INPUT, "the field \"%s\" is a JSON %s, not a string", name,
                    json_type_to_name(json_object_get_type(value)));

    buffer names = {};
    struct json_object_iterator at = json_object_iter_begin(tree);
    const struct json_object_iterator end = json_object_iter_end(tree);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *key = json_object_iter_peek_name(&at);
        json_object *member = json_object_iter_peek_value(&at);
        if (json_object_is_type(member, json_type_array) &&
            find_field(json_object_array_get_idx(member, 0), slice_of(name))) {
            buffer_free(&names);
            return fail(err, HLD_ERR_INPUT,
                        "the rows are inside \"%.60s\"; put that array at the top level", key);
        }
        list_field(&names, key);
    }
    return fail_missing_field(name, &names, false, err);
}

/* Only a text with U+FFFD costs a look at the escapes. */
static bool has_lone_surrogate(slice text, slice json)
{
    return memchr(text.at, '\xEF', text.n) && memmem(text.at, text.n, "\xEF\xBF\xBD", 3) &&
           find_lone_surrogate(json.at, json.n) < json.n;
}

hld_status row_text(slice *out, row_fields *row, const char *name, hld_error *err)
{
    value_kind kind = row_is_object(row) ? row_field(out, row, name) : as_text(out, row->tree);
    if (kind != VALUE_STRING && row->is_listed && !row->tree)
        TRY(parse(row, err));
    if (kind != VALUE_STRING)
        return fail_no_text(row->tree, name, err);
    if (!row->is_listed && has_lone_surrogate(*out, row->source))
        return fail(err, HLD_ERR_INPUT, LONE_SURROGATE);
    return HLD_OK;
}
