#include "http.h"

#include <stdlib.h>
#include <string.h>

#include "form.h"
#include "guard.h"
#include "routes.h"

/* Most clients read no answer until they have sent all, so this much of a refused body is read. */
#define MAX_DISCARDED_BYTES 16000000

/* For the head of a request, and for each piece of its body. */
#define CONNECTION_BYTES ((size_t)32 << 10)

static const char page_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static size_t declared_length(const request *r)
{
    const char *length = request_header(r, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? strtoull(length, nullptr, 10) : 0;
}

static bool check_size(request *r, size_t size)
{
    if (size <= r->limit)
        return true;
    if (r->limit == 0)
        return refuse(r, MHD_HTTP_BAD_REQUEST, "this route takes no body");
    return refuse(r, MHD_HTTP_CONTENT_TOO_LARGE, "the body is over %zu MB; %s", r->limit / 1000000,
                  r->limit < r->server->settings.max_upload
                      ? "send a longer text as a file to /v1/files"
                      : "send less at a time, or raise --max-upload");
}

static bool accept_head(request *r, const char *method)
{
    if (!check_host_and_origin(r) || !(r->route = find_route(r, method)) ||
        (r->route->needs_token && !check_token(r)))
        return false;
    if (strcmp(r->route->method, "POST") != 0)
        return check_size(r, declared_length(r));
    r->limit = r->server->settings.max_upload;
    if (r->route->answer_json && r->limit > MAX_JSON_BYTES)
        r->limit = MAX_JSON_BYTES;
    return check_size(r, declared_length(r)) && (r->route->answer_json || form_start(r));
}

static void take_body(request *r, const char *bytes, size_t count)
{
    if (!check_size(r, r->n_received))
        return;
    if (r->form)
        form_add(r, bytes, count);
    else
        body_add(&r->input, bytes, count);
    if (r->input.failed)
        refuse_as_busy(r);
}

/* The message may quote bytes that are not UTF-8, or be cut within a character. */
static struct MHD_Response *new_refusal(request *r)
{
    char message[4 * sizeof r->error.message];
    hld_escape(message, sizeof message, r->error.message);
    memory_budget apart = {.limit = SIZE_MAX};
    body json = {.budget = &apart};
    body_puts(&json, "{\"error\":");
    body_add_json_string(&json, message, strlen(message));
    body_puts(&json, "}\n");
    struct MHD_Response *response =
        json.failed ? nullptr
                    : MHD_create_response_from_buffer(json.n, json.at, MHD_RESPMEM_MUST_COPY);
    body_free(&json);
    return response;
}

static struct MHD_Response *new_response(request *r)
{
    if (r->output.failed)
        refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE,
               "there is no room for so large an answer now; send less at a time");
    if (r->status != MHD_HTTP_OK) {
        r->type = "application/json";
        return new_refusal(r);
    }
    const char *content = r->route->content;
    return MHD_create_response_from_buffer(content ? strlen(content) : r->output.n,
                                           content ? (void *)content : r->output.at,
                                           MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result respond(request *r)
{
    struct MHD_Response *response = new_response(r);
    if (!response)
        return MHD_NO;
    bool is_page = r->status == MHD_HTTP_OK && r->route->content;
    const char *const headers[][2] = {
        {"Content-Type", is_page ? r->route->type : r->type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", is_page ? page_policy : nullptr},
        {"Allow", r->status == MHD_HTTP_METHOD_NOT_ALLOWED ? methods_allowed(r->path) : nullptr},
        {"WWW-Authenticate", r->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : nullptr},
        {"Retry-After", r->status == MHD_HTTP_SERVICE_UNAVAILABLE ? "5" : nullptr},
        {"Connection", r->server->stopping ? "close" : nullptr},
    };
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    connection_expect(&r->server->connections, r->connection, r->output.n);
    enum MHD_Result queued = MHD_queue_response(r->http, r->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result begin(void **context, server *s, struct MHD_Connection *http,
                             const char *method, const char *path)
{
    connection *c =
        MHD_get_connection_info(http, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    request *r = *context = c ? malloc(sizeof *r) : nullptr;
    if (!r)
        return MHD_NO;
    *r = (request){.server = s,
                   .http = http,
                   .connection = c,
                   .path = path,
                   .input.budget = &s->budget,
                   .status = MHD_HTTP_OK,
                   .type = "application/json",
                   .output.budget = &s->budget};
    s->n_requests++;
    connection_expect(&s->connections, c, 0);
    if (accept_head(r, method) ||
        (declared_length(r) <= MAX_DISCARDED_BYTES && !request_header(r, MHD_HTTP_HEADER_EXPECT)))
        return MHD_YES;
    return respond(r);
}

/* Called for the head, for each piece of the body, and once more at its end. */
static enum MHD_Result handle(void *s, struct MHD_Connection *http, const char *path,
                              const char *method, const char *, const char *bytes, size_t *count,
                              void **context)
{
    request *r = *context;
    if (!r)
        return begin(context, s, http, method, path);
    if (*count > 0) {
        r->n_received += *count;
        connection_received(&r->server->connections, r->connection, *count);
        if (r->status == MHD_HTTP_OK)
            take_body(r, bytes, *count);
        if (r->status != MHD_HTTP_OK)
            body_free(&r->input);
        *count = 0;
        return r->n_received <= r->limit + MAX_DISCARDED_BYTES;
    }
    connection_lift_deadline(r->connection);
    if (r->status == MHD_HTTP_OK && r->route->answer_json)
        answer_texts(r, r->route->answer_json);
    else if (r->status == MHD_HTTP_OK && r->route->answer)
        r->route->answer(r);
    return respond(r);
}

static void finish(void *, struct MHD_Connection *, void **context, enum MHD_RequestTerminationCode)
{
    request *r = *context;
    if (!r)
        return;
    connection_expect(&r->server->connections, r->connection, 0);
    form_free(r->form);
    body_free(&r->input);
    body_free(&r->output);
    hld_options_free(r->options);
    r->server->n_requests--;
    free(r);
    *context = nullptr;
}

struct MHD_Daemon *http_start(server *s, int listener)
{
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    /* clang-format off */
    return MHD_start_daemon(flags, 0, nullptr, nullptr, handle, s,
                            MHD_OPTION_LISTEN_SOCKET, listener,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
                            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)s->settings.timeout,
                            MHD_OPTION_NOTIFY_CONNECTION, connections_notify, &s->connections,
                            MHD_OPTION_NOTIFY_COMPLETED, finish, s,
                            MHD_OPTION_END);
    /* clang-format on */
}
