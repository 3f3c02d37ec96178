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

static bool beside_library(char path[PATH_MAX], const char *folder, const char *name,
                           const char *ending)
{
    Dl_info library;
    if (!dladdr(models_folder, &library) || !realpath(library.dli_fname, path))
        return false;
    char *file_name = strrchr(path, '/') + 1;
    int room = (int)(path + PATH_MAX - file_name);
    return snprintf(file_name, (size_t)room, "%s/%s%s", folder, name, ending) < room;
}

static bool shipped_path(char path[PATH_MAX], const char *name)
{
    return !strchr(name, '/') && beside_library(path, models_folder, name, ".hld");
}

bool is_shipped_model(const char *name)
{
    char path[PATH_MAX];
    return shipped_path(path, name) && access(path, F_OK) == 0;
}

static bool is_default(const char *name)
{
    for (slice rest = slice_of(HLD_DEFAULT_MODELS); rest.n > 0;)
        if (slice_is(slice_take(&rest, ','), name))
            return true;
    return false;
}

hld_status open_named_model(model_file *file, const char *name, bool shared, hld_error *err)
{
    char path[PATH_MAX];
    if (is_shipped_model(name) && shipped_path(path, name))
        return model_file_open(file, path, shared ? HOLD_MAPPING : HOLD_COPY, err);
    if (is_default(name))
        return fail(err, HLD_ERR_IO,
                    "the default model is missing from %s, beside libhld (%s); reinstall hld",
                    models_folder, name);
    if (!strpbrk(name, "./") && access(name, F_OK) != 0)
        return fail(err, HLD_ERR_IO,
                    "there is no model or file \"%s\"; hld ships en-fast, en-deep and zh-fast, and "
                    "`hld train --method NAME` makes a model of any other method",
                    name);
    return model_file_open(file, name, shared ? HOLD_MAPPING_IF_READ_ONLY : HOLD_COPY, err);
}

/* The two libraries share structs, so they must be of one release. */
hld_status pretrained_export(const void **out, const char *name, hld_error *err)
{
    char path[PATH_MAX];
    if (!beside_library(path, ".", "libhld-pretrained", ".so.0") || access(path, F_OK) != 0)
        return fail(err, HLD_ERR_IO,
                    "this needs libhld-pretrained, which is not beside libhld; build hld again "
                    "where oneDNN, XGBoost, libcurl, OpenSSL, PCRE2 and msgpack-c are installed");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(err, HLD_ERR_IO, "%s; install what is missing, or build hld again", dlerror());
    const char *version = dlsym(library, "hld_pretrained_version");
    *out = dlsym(library, name);
    if (!*out || !version || strcmp(version, HLD_VERSION) != 0)
        return fail(err, HLD_ERR_VERSION, "%s is from another release; reinstall hld", path);
    return HLD_OK;
}
