/* What the server answers, by method and path. openapi.json describes the same. */
#ifndef HLD_SERVER_ROUTES_H
#define HLD_SERVER_ROUTES_H

#include "texts.h"

/* One of the three ways to answer is set. */
typedef struct route {
    const char *method, *path;
    bool needs_token;
    const char *content, *type;
    void (*answer)(request *r);
    void (*answer_json)(text_call *call);
} route;

/* Refuses the request where there is none. */
const route *find_route(request *r, const char *method);

/* For the header Allow. */
const char *methods_allowed(const char *path);

#endif
