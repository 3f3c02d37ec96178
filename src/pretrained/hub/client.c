#include "pretrained/hub/client.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "pretrained/hub/layout.h"
#include "pretrained/hub/part_file.h"

#define DEFAULT_ENDPOINT "https://huggingface.co"
#define DEFAULT_TIMEOUT_SECONDS 10
#define MAX_TIMEOUT_SECONDS 86400
#define MAX_REDIRECTS 10L
#define MAX_FRUITLESS_TRIES 3
#define MAX_PAUSE_SECONDS 301 /* The hub counts requests over five minutes. */
#define FIRST_PAUSE_MILLISECONDS 250u
#define TICK_MILLISECONDS 50u

struct hub_client {
    CURL *curl;
    slice endpoint;
    long answer_timeout, file_timeout; /* In seconds. */
    bool has_token;
    hub_listener listener;
    char cause[CURL_ERROR_SIZE];
};

typedef struct {
    hub_client *client;
    const hub_download *file; /* Or else: */
    buffer *answer;
    size_t most_bytes;
    uint64_t received; /* Over all tries. */
    uint64_t seen;     /* In this try. */
    hld_status status; /* Of the callbacks. */
    hld_error *err;
} transfer;

static const char *first_set(const char *name, const char *older_name)
{
    const char *value = environment(name);
    return value ? value : environment(older_name);
}

static bool is_true(const char *value)
{
    slice word = slice_of(value ? value : "");
    return slice_is(word, "1") || slice_is_any_case(word, "on") || slice_is_any_case(word, "yes") ||
           slice_is_any_case(word, "true");
}

bool hub_is_offline(void)
{
    return is_true(first_set("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"));
}

static hld_status read_timeout(long *out, const char *name, hld_error *err)
{
    const char *text = environment(name);
    double seconds = 0;
    if (text && (!parse_number(&seconds, slice_trim(slice_of(text))) || seconds < 0))
        return fail(err, HLD_ERR_ARGUMENT, "%s must be a number of seconds, not \"%s\"", name,
                    text);
    *out = seconds > 0 ? (long)MIN(MAX(seconds, 1), MAX_TIMEOUT_SECONDS) : DEFAULT_TIMEOUT_SECONDS;
    return HLD_OK;
}

/* From the environment, or else from where `hf auth login` saves it. */
static void add_token(buffer *out)
{
    buffer path = {};
    part_file saved = {};
    const char *given = first_set("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    slice token = slice_of(given ? given : "");
    if (!given && add_token_path(&path) &&
        part_file_open(&saved, buffer_string(&path), nullptr, nullptr) == HLD_OK)
        token = saved.bytes;
    token = slice_trim(token);
    buffer_add(out, token.at, token.n);
    part_file_close(&saved);
    buffer_free(&path);
}

/* libcurl drops the token where a redirect changes the scheme, the host or the port. */
static hld_status set_token(hub_client *client, hld_error *err)
{
    buffer token = {};
    if (!is_true(environment("HF_HUB_DISABLE_IMPLICIT_TOKEN")))
        add_token(&token);
    bool printable = true;
    for (size_t i = 0; i < token.n; i++)
        printable = printable && token.at[i] > ' ' && token.at[i] <= '~';
    client->has_token = token.n > 0;
    if (client->has_token && printable) {
        curl_easy_setopt(client->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(client->curl, CURLOPT_XOAUTH2_BEARER, buffer_string(&token));
    }
    buffer_free(&token);
    return printable ? HLD_OK
                     : fail(err, HLD_ERR_ARGUMENT,
                            "the hub token has a space or a character that no token has; set "
                            "HF_TOKEN to the token alone");
}

static hld_status set_endpoint(hub_client *client, hld_error *err)
{
    const char *given = environment("HF_ENDPOINT");
    slice *url = &client->endpoint;
    *url = slice_trim(slice_of(given ? given : DEFAULT_ENDPOINT));
    while (url->n > 0 && url->at[url->n - 1] == '/')
        url->n--;
    bool secure = strncmp(url->at, "https://", strlen("https://")) == 0;
    if (!secure && strncmp(url->at, "http://", strlen("http://")) != 0)
        return fail(err, HLD_ERR_ARGUMENT, "HF_ENDPOINT must start with https:// or http://");
    /* So no redirect leads to a local file, or away from TLS. */
    const char *schemes = secure ? "https" : "http,https";
    if (curl_easy_setopt(client->curl, CURLOPT_PROTOCOLS_STR, schemes) != CURLE_OK)
        return fail(err, HLD_ERR_IO, "this libcurl cannot fetch over HTTPS; install 7.85 or later");
    return HLD_OK;
}

static long response_code(const hub_client *client)
{
    long code = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

static hld_status keep(const transfer *t, slice bytes)
{
    buffer_add(t->answer, bytes.at, bytes.n);
    if (t->answer->failed)
        return fail_memory(t->err);
    return t->answer->n <= t->most_bytes ? HLD_OK : fail_strange_answer(t->err);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the type. */
static size_t on_bytes(char *bytes, size_t size, size_t count, void *context)
{
    transfer *t = context;
    slice fresh = {bytes, size * count};
    if (response_code(t->client) != 206) { /* It starts again, whatever range was asked for. */
        size_t repeated = (size_t)MIN(t->received - t->seen, fresh.n);
        t->seen += fresh.n;
        slice_cut(&fresh, repeated);
    }
    t->received += fresh.n;
    t->status = t->file ? t->file->receive(t->file->context, fresh, t->err) : keep(t, fresh);
    return t->status == HLD_OK ? size * count : 0;
}

static int on_progress(void *context, curl_off_t, curl_off_t, curl_off_t, curl_off_t)
{
    transfer *t = context;
    if (t->status == HLD_OK)
        t->status = t->client->listener.tick(t->client->listener.context, t->err);
    return t->status != HLD_OK;
}

static hld_status configure(hub_client *client, hld_error *err)
{
    CURL *curl = client->curl;
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "hld/" HLD_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->cause);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    const char *authorities = first_set("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE");
    if (authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    TRY(read_timeout(&client->answer_timeout, "HF_HUB_ETAG_TIMEOUT", err));
    TRY(read_timeout(&client->file_timeout, "HF_HUB_DOWNLOAD_TIMEOUT", err));
    TRY(set_endpoint(client, err));
    return set_token(client, err);
}

hld_status hub_client_open(hub_client **out, hub_listener listener, hld_error *err)
{
    hub_client *client = malloc(sizeof *client);
    if (client)
        *client = (hub_client){.curl = curl_easy_init(), .listener = listener};
    hld_status status = client && client->curl ? configure(client, err) : fail_memory(err);
    if (status != HLD_OK)
        hub_client_close(client);
    *out = status == HLD_OK ? client : nullptr;
    return status;
}

void hub_client_close(hub_client *client)
{
    if (client)
        curl_easy_cleanup(client->curl);
    free(client);
}

hld_status hub_pause(hub_client *client, unsigned milliseconds, hld_error *err)
{
    for (unsigned waited = 0; waited < milliseconds; waited += TICK_MILLISECONDS) {
        TRY(client->listener.tick(client->listener.context, err));
        nanosleep(&(struct timespec){.tv_nsec = TICK_MILLISECONDS * 1000000L}, nullptr);
    }
    return HLD_OK;
}

static slice last_header(hub_client *client, const char *name)
{
    struct curl_header *header;
    bool found = curl_easy_header(client->curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return slice_of(found ? header->value : "");
}

static hld_status explain_refusal(hub_client *client, hld_error *err)
{
    static const char *const reasons[][2] = {
        {"RevisionNotFound", "the model has no such branch, tag or commit"},
        {"GatedRepo", "the model is gated; accept its terms on the hub, and set HF_TOKEN"}};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (slice_is(last_header(client, "X-Error-Code"), reasons[i][0]))
            return fail(err, HLD_ERR_INPUT, "%s", reasons[i][1]);
    long code = response_code(client);
    char said[200];
    slice message = last_header(client, "X-Error-Message");
    snprintf(said, sizeof said, "HTTP %ld%s%s", code, message.n ? ": " : "", message.at);
    /* The hub does not tell a stranger whether a private model exists. */
    if (code == 401 || code == 403 || code == 404)
        return fail(err, HLD_ERR_INPUT,
                    "the hub has no such model or will not serve it (%s); check the name%s", said,
                    client->has_token ? " and your token" : ", or set HF_TOKEN for a private one");
    return fail(err, HLD_ERR_IO, "the hub answered %s; try again later%s", said,
                code == 429 && !client->has_token ? ", or set HF_TOKEN for a higher limit" : "");
}

static bool may_pass(const transfer *t, CURLcode result)
{
    long code = response_code(t->client);
    switch (result) {
    case CURLE_HTTP_RETURNED_ERROR:
        return code == 408 || code == 429 || code >= 500;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return t->file != nullptr; /* The hub has just listed it. */
    case CURLE_PARTIAL_FILE:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return true;
    default:
        return false;
    }
}

/* Beside Retry-After, the hub has `RateLimit: "api";r=0;t=55`: requests left, and whole seconds
 * until there are more. */
static unsigned seconds_asked(hub_client *client)
{
    curl_off_t retry_after = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &retry_after);
    double left = 1, seconds = 0;
    for (slice rest = last_header(client, "RateLimit"); rest.n > 0;) {
        slice value = slice_take(&rest, ';'), name = slice_trim(slice_take(&value, '='));
        double number;
        if (parse_number(&number, slice_trim(value))) {
            left = slice_is(name, "r") ? number : left;
            seconds = slice_is(name, "t") ? number : seconds;
        }
    }
    seconds = response_code(client) == 429 && left == 0 ? seconds + 1 : (double)retry_after;
    return (unsigned)MIN(MAX(seconds, 0), MAX_PAUSE_SECONDS);
}

/* An answer starts anew, since it may differ each time. */
static CURLcode try_once(transfer *t)
{
    if (!t->file)
        t->received = t->answer->n = 0;
    char range[32];
    snprintf(range, sizeof range, "%" PRIu64 "-", t->received);
    curl_easy_setopt(t->client->curl, CURLOPT_RANGE, t->received > 0 ? range : nullptr);
    t->seen = 0;
    return curl_easy_perform(t->client->curl);
}

static hld_status try_until_done(transfer *t, hld_error *err)
{
    hub_client *client = t->client;
    for (unsigned fruitless = 0;;) {
        uint64_t before = t->received;
        CURLcode result = try_once(t);
        if (t->status != HLD_OK)
            return t->status;
        /* A file that broke off at its very end has no range left to ask for. */
        bool advanced = t->file && t->received > before;
        if ((result == CURLE_OK && response_code(client) / 100 == 2) ||
            (advanced && t->received == t->file->size))
            return HLD_OK;
        fruitless = advanced ? 0 : fruitless + 1;
        if (!may_pass(t, result) || fruitless == MAX_FRUITLESS_TRIES) {
            if (result == CURLE_OK || result == CURLE_HTTP_RETURNED_ERROR)
                return explain_refusal(client, err);
            return fail(err, HLD_ERR_IO,
                        "cannot fetch from the hub: %s; check the network, any proxy, and "
                        "HF_ENDPOINT",
                        *client->cause ? client->cause : curl_easy_strerror(result));
        }
        unsigned seconds = seconds_asked(client);
        if (seconds > 0)
            client->listener.told_to_wait(client->listener.context, seconds);
        TRY(hub_pause(client, MAX(1000 * seconds, FIRST_PAUSE_MILLISECONDS << fruitless), err));
    }
}

static hld_status get(transfer *t, const char *path, long timeout)
{
    CURL *curl = t->client->curl;
    slice endpoint = t->client->endpoint;
    buffer url = {};
    buffer_printf(&url, "%.*s%s", (int)endpoint.n, endpoint.at, path);
    bool ready = !url.failed && curl_easy_setopt(curl, CURLOPT_URL, url.at) == CURLE_OK;
    buffer_free(&url);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, timeout);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, timeout);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, t);
    return ready ? try_until_done(t, t->err) : fail_memory(t->err);
}

hld_status hub_ask(buffer *answer, hub_client *client, const char *path, size_t most_bytes,
                   hld_error *err)
{
    transfer t = {.client = client, .answer = answer, .most_bytes = most_bytes, .err = err};
    return get(&t, path, client->answer_timeout);
}

hld_status hub_fetch(hub_client *client, const hub_download *file, hld_error *err)
{
    transfer t = {.client = client, .file = file, .err = err};
    return get(&t, file->path, client->file_timeout);
}

/* Only the query is taken, so a link cannot send the token elsewhere, nor leave a mirror. */
slice hub_next_query(hub_client *client)
{
    for (slice links = last_header(client, "Link"); links.n > 0;) {
        slice_take(&links, '<');
        slice url = slice_take(&links, '>'), parameters = slice_take(&links, ',');
        const char *query = memchr(url.at, '?', url.n);
        while (query && parameters.n > 0) {
            slice parameter = slice_trim(slice_take(&parameters, ';'));
            if (slice_is(parameter, "rel=\"next\"") || slice_is(parameter, "rel=next"))
                return (slice){query, (size_t)(url.at + url.n - query)};
        }
    }
    return slice_of("");
}
