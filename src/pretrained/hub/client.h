/* Requests to the Hugging Face hub, under its clients' environment variables. The only user of
 * libcurl. */
#ifndef HLD_PRETRAINED_HUB_CLIENT_H
#define HLD_PRETRAINED_HUB_CLIENT_H

#include "base/array.h"
#include "hld.h"

typedef struct hub_client hub_client; /* One thread at a time. */

/* `tick` is called often while the client works or waits. Its failure ends the request. */
typedef hld_status (*tick_function)(void *context, hld_error *err);

hld_status hub_client_open(hub_client **out, tick_function tick, void *context, hld_error *err);
void hub_client_close(hub_client *client);

/* Whether the environment forbids requests. */
bool hub_is_offline(void);

/* Waits, and keeps ticking. */
hld_status hub_pause(hub_client *client, unsigned milliseconds, hld_error *err);

typedef struct {
    const char *path; /* After the endpoint, from its slash. */
    bool is_file;     /* Files have a timeout of their own. */

    /* Gets each byte of the body once, in order, even where a broken transfer is resumed. */
    hld_status (*receive)(void *context, slice bytes, hld_error *err);
    void *context;
} hub_request;

hld_status hub_get(hub_client *client, const hub_request *request, hld_error *err);

/* The query, from its "?", that gives the page after the last answer. Empty at the last page. */
slice hub_next_query(hub_client *client);

#endif
