/* `hld serve` is a program of its own, so that no other command loads the HTTP library. */
#ifndef HLD_CLI_SERVE_H
#define HLD_CLI_SERVE_H

#include "hld.h"

#define MAX_SERVER_ARGUMENTS 64

typedef struct {
    size_t n;
    struct {
        const char *name, *value;
    } at[MAX_SERVER_ARGUMENTS];
} server_arguments;

/* False when there is no room. */
bool add_server_argument(server_arguments *arguments, const char *name, const char *value);

/* Replaces this process with `hld-serve NAME=VALUE...`, from beside libhld. Returns on failure. */
hld_status become_server(const server_arguments *arguments, hld_error *err);

#endif
