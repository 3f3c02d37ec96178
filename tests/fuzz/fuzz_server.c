/* Requests to a server in this process, over a socket in the scratch folder. The input is the bytes
 * of a request, or a bundle of its first line, headers and body, whose length is put right. */
#include <json-c/json.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "fuzz/bundle.h"
#include "http.h"
#include "text/unicode.h"

/* After this long the request is taken to be unfinished, and the client says that it is all. */
#define PATIENCE_MILLISECONDS 50

static const struct sockaddr_un address = {AF_UNIX, "socket"};
static server own;

static void start_server(void)
{
    static char threads[] = "threads=1", upload[] = "max-upload=1";
    hld_error err;
    signal(SIGPIPE, SIG_IGN);
    require(server_open(&own, (char *[]){threads, upload, nullptr}, &err) == HLD_OK);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    require(listener >= 0);
    require(bind(listener, (const struct sockaddr *)&address, sizeof address) == 0);
    require(listen(listener, 1) == 0 && http_start(&own, listener));
}

static void compose(buffer *out, slice input)
{
    slice line = find_entry(input, "line"), headers = find_entry(input, "headers");
    slice content = find_entry(input, "body");
    if (line.n == 0) {
        buffer_add(out, input.at, input.n);
        return;
    }
    buffer_add(out, line.at, line.n);
    buffer_printf(out, " HTTP/1.1\r\nConnection: close\r\nContent-Length: %zu\r\n", content.n);
    buffer_add(out, headers.at, headers.n);
    buffer_puts(out, "\r\n\r\n");
    buffer_add(out, content.at, content.n);
}

static void exchange(buffer *answer, slice sent)
{
    struct pollfd client = {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0};
    require(client.fd >= 0);
    require(connect(client.fd, (const struct sockaddr *)&address, sizeof address) == 0);
    send(client.fd, sent.at, sent.n, 0);
    poll(&client, 1, PATIENCE_MILLISECONDS);
    shutdown(client.fd, SHUT_WR);
    char piece[4096];
    for (ssize_t n; (n = read(client.fd, piece, sizeof piece)) > 0;)
        buffer_add(answer, piece, (size_t)n);
    close(client.fd);
}

/* An answer that says that it is JSON is that, in UTF-8. */
static void check_answer(buffer *answer)
{
    const char *head = buffer_string(answer), *content = strstr(head, "\r\n\r\n");
    const char *type = strstr(head, "\r\nContent-Type: application/json\r\n");
    if (!content || !type || type > content || !content[4] || strstr(content, "HTTP/1."))
        return;
    const slice json = slice_of(content + 4);
    for (size_t at = 0; at < json.n;)
        require(utf8_next(json, &at) >= 0);
    json_tokener *parser = json_tokener_new();
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    json_object *value = json_tokener_parse_ex(parser, json.at, (int)json.n + 1);
    require(value);
    json_object_put(value);
    json_tokener_free(parser);
}

void fuzz(slice input)
{
    if (!own.settings.host)
        start_server();
    buffer sent = {}, answer = {};
    compose(&sent, input);
    exchange(&answer, buffer_slice(&sent));
    check_answer(&answer);
    while (own.n_requests > 0)
        sched_yield();
    require(own.budget.used == 0);
    buffer_free(&sent);
    buffer_free(&answer);
}
