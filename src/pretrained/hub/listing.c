#include "pretrained/hub/listing.h"

#include <string.h>

#include "base/error.h"
#include "pretrained/hub/json.h"

#define MAX_PAGES 100
#define MAX_FILE_BYTES ((size_t)1 << 40)

static hld_status fail_answer(hld_error *err)
{
    return fail(err, HLD_ERR_IO,
                "the answer is not one that the hub gives; check HF_ENDPOINT and any proxy");
}

static hld_status keep(void *context, slice bytes, hld_error *err)
{
    buffer *body = context;
    buffer_add(body, bytes.at, bytes.n);
    if (body->failed)
        return fail_memory(err);
    return body->n <= MAX_JSON_BYTES ? HLD_OK : fail_answer(err);
}

/* `*out` is null where the answer is not JSON. */
static hld_status get_json(json_object **out, hub_client *client, buffer *path, hld_error *err)
{
    buffer body = {};
    hub_request request = {.path = buffer_string(path), .receive = keep, .context = &body};
    hld_status status = path->failed ? fail_memory(err) : hub_get(client, &request, err);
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
    buffer_printf(path, "/api/models/%s/revision/%s", name->id, name->revision);
    TRY(get_json(&model, client, path, err));
    bool found = copy_digest(out->commit, json_member(model, "sha"), COMMIT_DIGITS);
    json_object_put(model);
    return found ? HLD_OK : fail_answer(err);
}

static bool has_file(const hub_listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->files.n; i++)
        if (strcmp(listing->files.at[i].name, name) == 0)
            return true;
    return false;
}

static void drop_file(hub_listing *listing, const char *name)
{
    size_t n = 0;
    for (size_t i = 0; i < listing->files.n; i++)
        if (strcmp(listing->files.at[i].name, name) != 0)
            listing->files.at[n++] = listing->files.at[i];
    listing->files.n = n;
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
            json_object_is_type(entries, json_type_array) ? HLD_OK : fail_answer(err);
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
    if (has_file(out, "model.safetensors")) /* The other has the same weights. */
        drop_file(out, "pytorch_model.bin");
    else if (!has_file(out, "pytorch_model.bin") && !has_file(out, "config.cfg"))
        return fail(err, HLD_ERR_INPUT,
                    "it has no model.safetensors, pytorch_model.bin or spaCy pipeline, and hld "
                    "reads no other weights; try " EXAMPLE_ENCODER);
    return HLD_OK;
}
