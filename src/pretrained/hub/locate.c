#include "pretrained/hub/locate.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "pretrained/hub/layout.h"
#include "pretrained/hub/part_file.h"

static bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Extends the path of the cache to that of a snapshot, and says whether it is there. */
static bool find_snapshot(buffer *path, const hub_name *name)
{
    part_file ref = {0};
    slice commit = slice_of(name->revision);
    buffer_printf(path, "/%s", name->folder);
    size_t model_length = path->n;
    buffer_puts(path, "/refs");
    if (part_file_open(&ref, buffer_string(path), name->revision, NULL) == HLD_OK)
        commit = slice_trim(ref.bytes);
    bool known = is_digest(commit, COMMIT_DIGITS);
    path->n = model_length;
    if (known)
        buffer_printf(path, "/snapshots/%.*s", COMMIT_DIGITS, commit.at);
    part_file_close(&ref);
    return known && is_folder(buffer_string(path));
}

hld_status hub_locate(buffer *folder, const char *name_or_folder, hld_error *err)
{
    hub_name name;
    struct stat info;
    folder->n = 0;
    if (is_folder(name_or_folder)) {
        buffer_printf(folder, "%s", name_or_folder);
        return folder->failed ? fail_memory(err) : HLD_OK;
    }
    bool is_name = hub_name_parse(&name, name_or_folder);
    if (is_name && add_hub_cache(folder) && find_snapshot(folder, &name))
        return HLD_OK;
    if (folder->failed)
        return fail_memory(err);
    if (stat(name_or_folder, &info) == 0)
        return fail(err, HLD_ERR_MODEL, "%s is a file; name the pretrained model's folder",
                    name_or_folder);
    if (!is_name)
        return fail(err, HLD_ERR_MODEL,
                    "\"%s\" is neither a folder nor a hub name such as " EXAMPLE_ENCODER,
                    name_or_folder);
    return fail(err, HLD_ERR_MODEL,
                "%s is neither a folder nor in the Hugging Face cache; run `hld pull %s`",
                name_or_folder, name_or_folder);
}
