#include "routes.h"

#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "protocols.h"

/* Built in by cmake/embed.cmake. */
extern const char index_html[], page_css[], page_js[], icon_svg[], openapi_json[];
extern const char text_css[], report_css[], view_js[];

static void answer_health(request *r)
{
    body_printf(&r->output, "{\"status\":\"ok\",\"version\":\"%s\"}\n", hld_version());
}

static void answer_models(request *r)
{
    const settings *s = &r->server->settings;
    body_puts(&r->output, "{\"models\":[");
    for (size_t i = 0; i < s->n_models; i++) {
        body_printf(&r->output, "%s{\"id\":\"%s\",\"levels\":[", i ? "," : "",
                    hld_model_id(s->models[i]));
        for (size_t level = 0; level < hld_model_level_count(s->models[i]); level++)
            body_printf(&r->output, "%s\"%s\"", level ? "," : "",
                        hld_model_level_name(s->models[i], level));
        body_puts(&r->output, "],\"with\":[");
        for (const hld_model *m = hld_model_next(s->models[i]); m; m = hld_model_next(m))
            body_printf(&r->output, "\"%s\"%s", hld_model_id(m), hld_model_next(m) ? "," : "");
        body_puts(&r->output, "]}");
    }
    body_printf(&r->output, "],\"fpr\":%.15g,\"max_upload_bytes\":%zu}\n", strtod(s->fpr, nullptr),
                s->max_upload);
}

#define CSS "text/css; charset=utf-8"
#define SCRIPT "text/javascript; charset=utf-8"

static const route routes[] = {
    {"POST", "/v1/detect", true, .answer_json = answer_detect},
    {"POST", "/", true, .answer_json = answer_hugging_face},
    {"POST", "/v2/predict/text", true, .answer_json = answer_gptzero},
    {"POST", "/v1/files", true, .answer = answer_files},
    {"GET", "/v1/progress", true, .answer = answer_progress},
    {"GET", "/v1/models", true, .answer = answer_models},
    {"GET", "/health", .answer = answer_health},
    {"GET", "/openapi.json", .content = openapi_json, .type = "application/json"},
    {"GET", "/", .content = index_html, .type = "text/html; charset=utf-8"},
    {"GET", "/icon.svg", .content = icon_svg, .type = "image/svg+xml"},
    {"GET", "/page.css", .content = page_css, .type = CSS},
    {"GET", "/text.css", .content = text_css, .type = CSS},
    {"GET", "/report.css", .content = report_css, .type = CSS},
    {"GET", "/page.js", .content = page_js, .type = SCRIPT},
    {"GET", "/view.js", .content = view_js, .type = SCRIPT},
};

static const route *look_up(const char *method, const char *path)
{
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++)
        if (strcmp(routes[i].path, path) == 0 && strcmp(routes[i].method, method) == 0)
            return &routes[i];
    return nullptr;
}

const char *methods_allowed(const char *path)
{
    if (look_up("GET", path))
        return look_up("POST", path) ? "GET, HEAD, POST" : "GET, HEAD";
    return look_up("POST", path) ? "POST" : nullptr;
}

const route *find_route(request *r, const char *method)
{
    const route *found = look_up(strcmp(method, "HEAD") == 0 ? "GET" : method, r->path);
    if (!found && methods_allowed(r->path))
        refuse(r, MHD_HTTP_METHOD_NOT_ALLOWED, "this route takes %s", methods_allowed(r->path));
    else if (!found)
        refuse(r, MHD_HTTP_NOT_FOUND, "there is no such route; see /openapi.json");
    return found;
}
