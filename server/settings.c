#define _GNU_SOURCE /* sched_getaffinity */
#include "settings.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_PORT 8453
#define DEFAULT_TIMEOUT 30
#define DEFAULT_MAX_UPLOAD 256
#define MEGABYTE 1000000
#define MIN_TOKEN_LENGTH 16

hld_status set_failure(hld_error *err, hld_status code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return err->code = code;
}

static hld_status read_count(size_t *out, const char *name, const char *value, size_t least,
                             size_t most, hld_error *err)
{
    char *end;
    *out = strtoul(value, &end, 10);
    if (end == value || *end || *out < least || *out > most)
        return set_failure(err, HLD_ERR_ARGUMENT,
                           "--%s takes a whole number from %zu to %zu, not \"%s\"", name, least,
                           most, value);
    return HLD_OK;
}

static hld_status read_token(settings *s, const char *path, hld_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return set_failure(err, HLD_ERR_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    char contents[2 * MAX_TOKEN_LENGTH] = "";
    size_t size = fread(contents, 1, sizeof contents - 1, file), length = 0;
    fclose(file);
    const char *token = contents + (strncmp(contents, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    token += strspn(token, " \t\r\n");
    while (token[length] > ' ' && token[length] <= '~')
        length++;
    if (length < MIN_TOKEN_LENGTH || length > MAX_TOKEN_LENGTH ||
        token + length + strspn(token + length, " \t\r\n") != contents + size)
        return set_failure(err, HLD_ERR_ARGUMENT,
                           "%s must hold one word of %d to %d ASCII characters; `openssl rand -hex "
                           "16` makes one",
                           path, MIN_TOKEN_LENGTH, MAX_TOKEN_LENGTH);
    memcpy(s->token, token, length);
    s->token[length] = '\0';
    return HLD_OK;
}

static int write_to_stream(void *stream, const char *bytes, size_t len)
{
    return fwrite(bytes, 1, len, stream) != len;
}

static void keep_fault(void *stream, const char *message)
{
    if (fseek(stream, 0, SEEK_SET) == 0)
        fputs(message, stream);
}

/* Read once, since a scorer takes the text and not the file. */
static hld_status read_ignored(settings *s, const char *path, hld_error *err)
{
    size_t size;
    free(s->ignore_text);
    s->ignore_text = nullptr;
    FILE *text = open_memstream(&s->ignore_text, &size);
    if (!text)
        return set_failure(err, HLD_ERR_MEMORY, "out of memory");
    hld_job job = {.inputs = &path,
                   .n_inputs = 1,
                   .sink = {.write = write_to_stream, .fault = keep_fault, .context = text}};
    hld_status status = hld_extract(&job, err);
    if (fclose(text) != 0)
        return set_failure(err, HLD_ERR_MEMORY, "out of memory");
    if (status == HLD_OK && job.unreadable > 0)
        return set_failure(err, HLD_ERR_ARGUMENT, "--ignore %.*s", (int)size, s->ignore_text);
    return status;
}

/* What is not the server's own goes to `options`, which checks it. */
static hld_status take(settings *s, hld_options *options, const char *name, const char *value,
                       hld_error *err)
{
    if (strcmp(name, "port") == 0)
        return read_count(&s->port, name, value, 0, UINT16_MAX, err);
    if (strcmp(name, "timeout") == 0)
        return read_count(&s->timeout, name, value, 1, 3600, err);
    if (strcmp(name, "max-upload") == 0)
        return read_count(&s->max_upload, name, value, 1, 4000, err);
    if (strcmp(name, "token-file") == 0)
        return read_token(s, value, err);
    if (strcmp(name, "ignore") == 0)
        return read_ignored(s, value, err);
    if (strcmp(name, "fpr") == 0)
        s->fpr = value;
    if (strcmp(name, "threads") == 0)
        s->threads = value;
    if (strcmp(name, "host") == 0)
        s->host = value;
    else if (strcmp(name, "quiet") == 0)
        s->quiet = true;
    else
        return hld_options_set(options, name, value, err);
    return HLD_OK;
}

static hld_status take_pairs(settings *s, hld_options *options, char **pairs, hld_error *err)
{
    const char *names[MAX_MODELS] = {};
    size_t n_names = 0;
    for (; *pairs; pairs++) {
        char *value = *pairs;
        const char *name = strsep(&value, "=");
        if (!value)
            return set_failure(err, HLD_ERR_ARGUMENT, "run this program as `hld serve`");
        if (strcmp(name, "model") != 0) {
            if (take(s, options, name, value, err) != HLD_OK)
                return err->code;
        } else if (n_names < MAX_MODELS) {
            names[n_names++] = value;
        } else {
            return set_failure(err, HLD_ERR_ARGUMENT, "at most %d models", MAX_MODELS);
        }
    }
    for (; s->n_models < n_names || s->n_models == 0; s->n_models++)
        if (hld_model_open(names[s->n_models], options, &s->models[s->n_models], err) != HLD_OK)
            return err->code;
    return HLD_OK;
}

static size_t count_threads(const settings *s)
{
    size_t asked = s->threads ? (size_t)strtod(s->threads, nullptr) : 0;
    cpu_set_t cores;
    if (asked > 0)
        return asked;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

hld_status settings_read(settings *s, char **pairs, hld_error *err)
{
    *s = (settings){.host = "127.0.0.1",
                    .port = DEFAULT_PORT,
                    .timeout = DEFAULT_TIMEOUT,
                    .max_upload = DEFAULT_MAX_UPLOAD,
                    .fpr = "0.001"};
    hld_options *given = nullptr;
    bool failed = hld_options_new(&given, err) || take_pairs(s, given, pairs, err) ||
                  settings_new_options(&s->usual_options[false], s, err) ||
                  settings_new_options(&s->usual_options[true], s, err) ||
                  hld_options_set(s->usual_options[true], "explain", "true", err);
    hld_options_free(given);
    s->max_upload *= MEGABYTE;
    s->n_threads = count_threads(s);
    return failed ? err->code : HLD_OK;
}

void settings_free(settings *s)
{
    for (size_t i = 0; i < s->n_models; i++)
        hld_model_close(s->models[i]);
    hld_options_free(s->usual_options[false]);
    hld_options_free(s->usual_options[true]);
    free(s->ignore_text);
}

hld_status settings_new_options(hld_options **out, const settings *s, hld_error *err)
{
    const char *const pairs[][2] = {{"format", "jsonl"},
                                    {"fpr", s->fpr},
                                    {"threads", s->threads},
                                    {"ignore-text", s->ignore_text}};
    hld_status status = hld_options_new(out, err);
    for (size_t i = 0; status == HLD_OK && i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][1] && *pairs[i][1])
            status = hld_options_set(*out, pairs[i][0], pairs[i][1], err);
    return status;
}

static bool goes_by(const hld_model *model, const char *name)
{
    const char *id = hld_model_id(model);
    size_t length = strlen(name);
    return strncmp(id, name, length) == 0 && (id[length] == '@' || id[length] == '\0');
}

size_t settings_find_model(const settings *s, const char *name)
{
    size_t index = 0;
    while (index < s->n_models && !goes_by(s->models[index], name))
        index++;
    for (size_t first = 0; index == s->n_models && first < s->n_models; first++)
        for (const hld_model *m = s->models[first]; m; m = hld_model_next(m))
            index = goes_by(m, name) ? first : index;
    return index;
}
