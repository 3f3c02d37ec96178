#include "pretrained/hub/listing.h"

#include <string.h>

#include "base/error.h"
#include "pretrained/hub/json.h"

#define MAX_PAGES 100
#define MAX_FILE_BYTES ((size_t)1 << 40)

/* `*out` is null where the answer is not JSON. */
static hld_status get_json(json_object **out, hub_client *client, buffer *path, hld_error *err)
{
    buffer body = {};
    hld_status status = path->failed
                            ? fail_memory(err)
                            : hub_ask(&body, client, buffer_string(path), MAX_JSON_BYTES, err);
    *out = status == HLD_OK ? json_from(buffer_slice(&body)) : nullptr;
    buffer_free(&body);
    return status;
}

static bool copy_digest(char *out, json_object *digest, size_t n_digits)
{
    slice text = json_text(digest);
    if (!is_digest(text, n_digits))
        return false;
    memcpy(out, text.at, n_digits + 1);
    return true;
}

static hld_status find_commit(hub_listing *out, hub_client *client, const hub_name *name,
                              buffer *path, hld_error *err)
{
    json_object *model;
    buffer_printf(path, "/api/models/%s/revision/", name->id);
    for (const char *c = name->revision; *c; c++)
        *c == '/' ? buffer_puts(path, "%2F") : buffer_putc(path, *c);
    TRY(get_json(&model, client, path, err));
    bool found = copy_digest(out->commit, json_member(model, "sha"), COMMIT_DIGITS);
    json_object_put(model);
    return found ? HLD_OK : fail_strange_answer(err);
}

static bool has_file(const hub_listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->files.n; i++)
        if (strcmp(listing->files.at[i].name, name) == 0)
            return true;
    return false;
}

/* Where the listing has it. */
static void move_to_end(hub_listing *listing, const char *name)
{
    hub_file *files = listing->files.at;
    for (size_t i = 0; i + 1 < listing->files.n; i++) {
        if (strcmp(files[i].name, name) == 0) {
            hub_file moved = files[i];
            files[i] = files[i + 1];
            files[i + 1] = moved;
        }
    }
}

static hld_status add_if_wanted(hub_listing *out, json_object *entry, hld_error *err)
{
    hub_file file = {.name = known_file_named(json_text(json_member(entry, "path"))).name};
    if (!file.name || has_file(out, file.name) ||
        !slice_is(json_text(json_member(entry, "type")), "file"))
        return HLD_OK;
    json_object *large = json_member(entry, "lfs"), *facts = large ? large : entry;
    if (!json_count(&file.size, json_member(facts, "size"), MAX_FILE_BYTES) ||
        !copy_digest(file.digest, json_member(facts, "oid"), large ? SHA256_DIGITS : COMMIT_DIGITS))
        return fail(err, HLD_ERR_INPUT,
                    "the hub gives no size or digest for %s; if the model is gated, accept its "
                    "terms on the hub, and set HF_TOKEN",
                    file.name);
    return array_push(&out->files, file) ? HLD_OK : fail_memory(err);
}

static hld_status find_files(hub_listing *out, hub_client *client, const hub_name *name,
                             buffer *path, hld_error *err)
{
    slice query = slice_of("?recursive=true&expand=false");
    for (size_t page = 0; query.n > 0; page++) {
        if (page == MAX_PAGES)
            return fail(err, HLD_ERR_INPUT, "its list of files is over %d pages long", MAX_PAGES);
        json_object *entries;
        path->n = 0;
        buffer_printf(path, "/api/models/%s/tree/%s%.*s", name->id, out->commit, (int)query.n,
                      query.at);
        TRY(get_json(&entries, client, path, err));
        hld_status status =
            json_object_is_type(entries, json_type_array) ? HLD_OK : fail_strange_answer(err);
        for (size_t i = 0; status == HLD_OK && i < json_length(entries); i++)
            status = add_if_wanted(out, json_item(entries, i), err);
        json_object_put(entries);
        TRY(status);
        query = hub_next_query(client);
    }
    return HLD_OK;
}

hld_status hub_list(hub_listing *out, hub_client *client, const hub_name *name, hld_error *err)
{
    buffer path = {};
    hld_status status = find_commit(out, client, name, &path, err);
    if (status == HLD_OK)
        status = find_files(out, client, name, &path, err);
    buffer_free(&path);
    TRY(status);
    bool has_weights = has_file(out, "model.safetensors"),
         has_pickle = has_file(out, "pytorch_model.bin");
    if (!has_weights && !has_pickle && !has_file(out, "config.cfg"))
        return fail(err, HLD_ERR_INPUT,
                    "it has no model.safetensors, pytorch_model.bin or spaCy pipeline, and hld "
                    "reads no other weights; try " EXAMPLE_ENCODER);
    move_to_end(out, "pytorch_model.bin");
    out->files.n -= has_weights && has_pickle; /* They hold the same weights. */
    move_to_end(out, "config.json");
    move_to_end(out, "config.cfg");
    return HLD_OK;
}
