/* Requests to the Hugging Face hub, under its clients' environment variables. The only user of
 * libcurl. */
#ifndef HLD_PRETRAINED_HUB_CLIENT_H
#define HLD_PRETRAINED_HUB_CLIENT_H

#include "base/array.h"
#include "base/error.h"

typedef struct hub_client hub_client; /* One thread at a time. */

typedef struct {
    /* Called often while the client works or waits. Its failure ends the request. */
    hld_status (*tick)(void *context, hld_error *err);
    void (*told_to_wait)(void *context, unsigned seconds);
    void *context;
} hub_listener;

hld_status hub_client_open(hub_client **out, hub_listener listener, hld_error *err);
void hub_client_close(hub_client *client);

/* Whether the environment forbids requests. */
bool hub_is_offline(void);

/* Waits, and keeps ticking. */
hld_status hub_pause(hub_client *client, unsigned milliseconds, hld_error *err);

/* Paths follow the endpoint, from their slash. An answer of the API goes into an empty buffer. */
hld_status hub_ask(buffer *answer, hub_client *client, const char *path, size_t most_bytes,
                   hld_error *err);

typedef struct {
    const char *path;
    uint64_t size;

    /* Gets each byte once, in order, even where a broken transfer is resumed. */
    hld_status (*receive)(void *context, slice bytes, hld_error *err);
    void *context;
} hub_download;

hld_status hub_fetch(hub_client *client, const hub_download *file, hld_error *err);

#define fail_strange_answer(err)                                                                   \
    fail(err, HLD_ERR_IO,                                                                          \
         "the answer is not one that the hub gives; check HF_ENDPOINT and any proxy")

/* The query, from its "?", that gives the page after the last answer. Empty at the last page. */
slice hub_next_query(hub_client *client);

#endif
