#include "request.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *request_header(const request *r, const char *name)
{
    return MHD_lookup_connection_value(r->http, MHD_HEADER_KIND, name);
}

bool refuse(request *r, unsigned status, const char *format, ...)
{
    if (r->status >= MHD_HTTP_BAD_REQUEST)
        return false;
    r->status = status;
    va_list args;
    va_start(args, format);
    vsnprintf(r->error.message, sizeof r->error.message, format, args);
    va_end(args);
    return false;
}

bool refuse_for(request *r, const hld_error *err)
{
    unsigned status = err->code == HLD_ERR_ARGUMENT ? MHD_HTTP_BAD_REQUEST
                      : err->code == HLD_ERR_MEMORY ? MHD_HTTP_SERVICE_UNAVAILABLE
                                                    : MHD_HTTP_INTERNAL_SERVER_ERROR;
    return refuse(r, status, "%s", err->message);
}

bool refuse_as_busy(request *r)
{
    return refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is busy; try again shortly");
}

seat *request_take_seat(request *r, seats *all)
{
    seat *taken = seats_take(all, r->server->settings.timeout);
    if (!taken)
        refuse_as_busy(r);
    return taken;
}

/* Whether a client may set that option of the command. None of those names a file. */
static bool is_request_option(const char *name)
{
    static const char *const names[] = {"model",       "fpr",      "explain",  "ignore-text",
                                        "text-field",  "id-field", "encoding", "format",
                                        "keep-fields", "keep",     "drop"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static const char *content_type_of(const char *format)
{
    return strcmp(format, "jsonl") == 0  ? "application/x-ndjson"
           : strcmp(format, "csv") == 0  ? "text/csv; charset=utf-8"
           : strcmp(format, "html") == 0 ? "text/html; charset=utf-8"
                                         : "text/plain; charset=utf-8";
}

bool request_set_option(request *r, const char *name, const char *value)
{
    const settings *s = &r->server->settings;
    hld_error err;
    if (!is_request_option(name))
        return refuse(r, MHD_HTTP_BAD_REQUEST, "there is no option \"%.60s\"; see /openapi.json",
                      name);
    if (!*value)
        return true;
    if (strcmp(name, "model") == 0)
        return (r->model = settings_find_model(s, value)) < s->n_models ||
               refuse(r, MHD_HTTP_BAD_REQUEST, "there is no model \"%.60s\"; see /v1/models",
                      value);
    if (strcmp(name, "format") == 0)
        r->type = content_type_of(value);
    if (strcmp(name, "explain") == 0) {
        r->explain = strcmp(value, "true") == 0;
        if (!r->options && (r->explain || strcmp(value, "false") == 0))
            return true;
    }
    if (!r->options && (settings_new_options(&r->options, s, &err) ||
                        (r->explain && hld_options_set(r->options, "explain", "true", &err))))
        return refuse_for(r, &err);
    return hld_options_set(r->options, name, value, &err) == HLD_OK || refuse_for(r, &err);
}

const hld_options *request_options(const request *r)
{
    return r->options ? r->options : r->server->settings.usual_options[r->explain];
}

int write_output(void *context, const char *bytes, size_t len)
{
    request *r = context;
    body_add(&r->output, bytes, len);
    return r->output.failed;
}
