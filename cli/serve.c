#define _GNU_SOURCE /* dladdr, asprintf */
#include "serve.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool add_server_argument(server_arguments *arguments, const char *name, const char *value)
{
    if (arguments->n == MAX_SERVER_ARGUMENTS)
        return false;
    arguments->at[arguments->n].name = name;
    arguments->at[arguments->n++].value = value;
    return true;
}

hld_status become_server(const server_arguments *arguments, hld_error *err)
{
    char library_path[PATH_MAX], *words[MAX_SERVER_ARGUMENTS + 2] = {};
    Dl_info library;
    bool ok = dladdr(hld_version(), &library) && realpath(library.dli_fname, library_path) &&
              asprintf(&words[0], "%s/hld-serve", dirname(library_path)) >= 0;
    size_t n = ok;
    for (size_t i = 0; ok && i < arguments->n; i++, n += ok)
        ok = asprintf(&words[n], "%s=%s", arguments->at[i].name, arguments->at[i].value) >= 0;
    if (ok)
        execv(words[0], words);
    snprintf(err->message, sizeof err->message,
             "cannot start hld-serve, beside libhld: %s; it is built where libmicrohttpd is found",
             strerror(errno));
    while (n > 0)
        free(words[--n]);
    return err->code = HLD_ERR_IO;
}
