/* What all requests share. */
#ifndef HLD_SERVER_SERVER_H
#define HLD_SERVER_SERVER_H

#include "body.h"
#include "connections.h"
#include "seats.h"

typedef struct {
    settings settings;
    memory_budget budget;
    connection_list connections;
    seats for_texts, for_files;
    atomic_size_t n_requests; /* Under way. */
    atomic_bool stopping;
} server;

/* Takes the pairs of settings_read. Close it even where this fails. */
hld_status server_open(server *s, char **pairs, hld_error *err);
void server_close(server *s);

#endif
