#include "pretrained/hub/locate.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "pretrained/hub/part_file.h"

static bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool hub_find_snapshot(buffer *folder, const hub_name *name)
{
    char commit[COMMIT_DIGITS + 1];
    folder->n = 0;
    if (!add_hub_cache(folder))
        return false;
    buffer_printf(folder, "/%s", name->folder);
    bool named = read_ref(commit, buffer_slice(folder), name->revision);
    buffer_printf(folder, "/snapshots/%s", named ? commit : name->revision);
    return is_folder(buffer_string(folder));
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
    if (is_name && hub_find_snapshot(folder, &name))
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
    return fail(err, HLD_ERR_NOT_PULLED,
                "%s is neither a folder nor in the Hugging Face cache; run `hld pull %s`%s",
                name_or_folder, name_or_folder,
                strchr(name.id, '/') ? "" : ", with its owner as in " EXAMPLE_PIPELINE);
}
