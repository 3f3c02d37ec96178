#define _GNU_SOURCE /* POLLRDHUP */
#include "files.h"

#include <inttypes.h>
#include <malloc.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "form.h"

typedef struct {
    request *request;
    seat *seat;
} upload;

static const char *argument(const request *r, const char *name, const char *otherwise)
{
    const char *value = MHD_lookup_connection_value(r->http, MHD_GET_ARGUMENT_KIND, name);
    return value && *value ? value : otherwise;
}

static enum MHD_Result take_argument(void *r, enum MHD_ValueKind, const char *name,
                                     const char *value)
{
    return strcmp(name, "name") == 0 || strcmp(name, "progress") == 0 ||
           request_set_option(r, name, value ? value : "true");
}

static int write_results(void *context, const char *bytes, size_t len)
{
    return write_output(((upload *)context)->request, bytes, len);
}

/* Also stops the job once nobody waits for it. */
static int note_progress(void *context, const hld_progress *progress)
{
    const upload *u = context;
    seats *all = &u->request->server->for_files;
    pthread_mutex_lock(&all->lock);
    snprintf(u->seat->progress_id, sizeof u->seat->progress_id, "%s",
             argument(u->request, "progress", ""));
    u->seat->progress = *progress;
    pthread_mutex_unlock(&all->lock);
    struct pollfd client = {.fd = u->request->connection->socket, .events = POLLRDHUP};
    return poll(&client, 1, 0) > 0;
}

void answer_files(request *r)
{
    const hld_file whole = {argument(r, "name", "upload"), r->input.at ? r->input.at : "",
                            r->input.n};
    upload u = {.request = r};
    hld_job job = {.files = &whole,
                   .n_files = 1,
                   .sink = {.write = write_results, .progress = note_progress, .context = &u}};
    request_set_option(r, "format", "jsonl");
    MHD_get_connection_values(r->http, MHD_GET_ARGUMENT_KIND, take_argument, r);
    if (r->status != MHD_HTTP_OK || (r->form && !form_finish(&job.files, &job.n_files, r)))
        return;
    u.seat = request_take_seat(r, &r->server->for_files);
    if (!u.seat)
        return;
    hld_error err;
    job.options = request_options(r);
    if (hld_detect(r->server->settings.models[r->model], &job, &err) != HLD_OK && !r->output.failed)
        refuse_for(r, &err);
    seats_give_back(&r->server->for_files, u.seat);
    body_free(&r->input);
    malloc_trim(0);
}

void answer_progress(request *r)
{
    const char *id = argument(r, "id", nullptr);
    seats *all = &r->server->for_files;
    hld_progress found = {};
    pthread_mutex_lock(&all->lock);
    for (size_t i = 0; id && i < all->n; i++)
        if (strcmp(all->all[i].progress_id, id) == 0)
            found = all->all[i].progress;
    pthread_mutex_unlock(&all->lock);
    body_printf(&r->output,
                "{\"done\":%" PRIu64 ",\"total\":%" PRIu64 ",\"documents\":%" PRIu64 "}\n",
                found.done, found.total, found.documents);
}
