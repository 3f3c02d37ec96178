#define _GNU_SOURCE /* dladdr */
#include "detect/shipped.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

/* Beside the library, in the build tree and once installed, so that either can be moved whole. */
static const char models_folder[] = "hld-models";

static bool shipped_path(char path[PATH_MAX], const char *name)
{
    Dl_info library;
    if (strchr(name, '/') || !dladdr(models_folder, &library) || !realpath(library.dli_fname, path))
        return false;
    char *file_name = strrchr(path, '/') + 1;
    int room = (int)(path + PATH_MAX - file_name);
    return snprintf(file_name, (size_t)room, "%s/%s.hld", models_folder, name) < room;
}

bool is_shipped_model(const char *name)
{
    char path[PATH_MAX];
    return shipped_path(path, name) && access(path, F_OK) == 0;
}

hld_status open_named_model(model_file *file, const char *name, hld_error *err)
{
    char path[PATH_MAX];
    if (is_shipped_model(name) && shipped_path(path, name))
        return model_file_open(file, path, err);
    if (strcmp(name, DEFAULT_MODEL) == 0)
        return fail(err, HLD_ERR_IO,
                    "the default model is missing from %s, beside libhld; reinstall hld",
                    models_folder);
    return model_file_open(file, name, err);
}
