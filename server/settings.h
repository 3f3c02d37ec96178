/* What the server was started with. Read-only once it listens. */
#ifndef HLD_SERVER_SETTINGS_H
#define HLD_SERVER_SETTINGS_H

#include "hld.h"

#define MAX_MODELS 16
#define MAX_TOKEN_LENGTH 256

typedef struct {
    const char *host;
    size_t port, timeout; /* In seconds. */
    size_t max_upload;    /* In bytes. */
    size_t n_threads;
    bool quiet;
    char token[MAX_TOKEN_LENGTH + 1]; /* "" for none. */

    size_t n_models;
    hld_model *models[MAX_MODELS]; /* The first is the default. */

    /* What a request's options start from, and the same ready made, by whether they explain. */
    const char *fpr, *threads;
    char *ignore_text;
    hld_options *usual_options[2];
} settings;

/* Takes NAME=VALUE pairs, which it cuts in two and keeps, and opens the models. */
hld_status settings_read(settings *s, char **pairs, hld_error *err);
void settings_free(settings *s);

hld_status settings_new_options(hld_options **out, const settings *s, hld_error *err);

/* By name, as "en-fast", or by id. `n_models` if there is none. */
size_t settings_find_model(const settings *s, const char *name);

[[gnu::format(printf, 3, 4)]]
hld_status set_failure(hld_error *err, hld_status code, const char *format, ...);

#endif
