#include "server.h"

/* All bodies together: a few uploads of the largest size, and room for the largest report. */
#define UPLOADS_IN_MEMORY 3
#define BYTES_FOR_ANSWERS 256000000

/* Each uses every thread. The second keeps one long batch from holding up everyone. */
#define N_FILE_SEATS 2

hld_status server_open(server *s, char **pairs, hld_error *err)
{
    *s = (server){.connections.lock = PTHREAD_MUTEX_INITIALIZER};
    if (settings_read(&s->settings, pairs, err) != HLD_OK)
        return err->code;
    s->budget.limit = UPLOADS_IN_MEMORY * s->settings.max_upload + BYTES_FOR_ANSWERS;
    s->connections.timeout = (double)s->settings.timeout;
    if (!seats_open(&s->for_texts, s->settings.n_threads) ||
        !seats_open(&s->for_files, N_FILE_SEATS))
        return set_failure(err, HLD_ERR_MEMORY, "out of memory");
    return HLD_OK;
}

void server_close(server *s)
{
    seats_close(&s->for_texts);
    seats_close(&s->for_files);
    settings_free(&s->settings);
}
