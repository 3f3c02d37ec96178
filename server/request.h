/* One request, from its head to its answer. Nothing of it is kept or logged. */
#ifndef HLD_SERVER_REQUEST_H
#define HLD_SERVER_REQUEST_H

#include "server.h"

typedef struct {
    server *server;
    struct MHD_Connection *http;
    connection *connection;
    const struct route *route;
    const char *path;

    size_t n_received, limit; /* Bytes of the body. */
    body input;
    struct form *form; /* Where the body is multipart, that takes it. */

    size_t model;
    bool explain;
    hld_options *options; /* Null while the server's usual ones will do. */

    unsigned status; /* From 400 on, the request is refused, and `error` says why. */
    hld_error error;
    const char *type;
    body output;
} request;

/* Null if there is none. */
const char *request_header(const request *r, const char *name);

/* Keeps the first refusal. Returns false, for the caller to pass on. */
[[gnu::format(printf, 3, 4)]]
bool refuse(request *r, unsigned status, const char *format, ...);

/* For a call to the library that failed. */
bool refuse_for(request *r, const hld_error *err);

bool refuse_as_busy(request *r);

/* Waits its turn. Null where that took too long, and the request is refused. */
seat *request_take_seat(request *r, seats *all);

/* An empty value leaves the option as it was, since that is what an empty field of a form sends. */
bool request_set_option(request *r, const char *name, const char *value);

const hld_options *request_options(const request *r);

/* For an hld_sink whose context is a request. */
int write_output(void *context, const char *bytes, size_t len);

#endif
