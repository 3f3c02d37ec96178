/* hld-serve, which `hld serve` runs: listens, and serves until it is told to stop. */
#include <errno.h>
#include <malloc.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "http.h"

#define EXIT_USAGE 2
#define BACKLOG 1024
#define TICK_NANOSECONDS 100000000

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    uint32_t number = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);
    return number >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static hld_status listen_at(int *out, const struct addrinfo *address, const settings *s,
                            hld_error *err)
{
    if (!is_loopback(address->ai_addr) && !*s->token)
        return set_failure(err, HLD_ERR_ARGUMENT,
                           "other computers can reach %s, so it needs --token-file", s->host);
    const int on = 1;
    *out = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*out < 0 || setsockopt(*out, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(*out, address->ai_addr, address->ai_addrlen) != 0 || listen(*out, BACKLOG) != 0)
        return set_failure(err, HLD_ERR_IO, "cannot listen on %s, port %zu: %s%s", s->host, s->port,
                           strerror(errno),
                           errno == EADDRINUSE ? "; choose another with --port" : "");
    return HLD_OK;
}

static hld_status open_listener(int *out, const settings *s, hld_error *err)
{
    char port[8];
    snprintf(port, sizeof port, "%zu", s->port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    const char *host = strcmp(s->host, "localhost") == 0 ? "127.0.0.1" : s->host;
    struct addrinfo *address;
    if (getaddrinfo(host, port, &hints, &address) != 0)
        return set_failure(err, HLD_ERR_ARGUMENT,
                           "--host takes an address such as 127.0.0.1, ::1 or 0.0.0.0, not \"%s\"",
                           s->host);
    hld_status status = listen_at(out, address, s, err);
    freeaddrinfo(address);
    return status;
}

static void announce(int listener, const settings *s)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[NI_MAXSERV] = "";
    if (getsockname(listener, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, nullptr, 0, port, sizeof port,
                    NI_NUMERICSERV);
    if (!s->quiet)
        fputs("hld: open this address in a browser; Ctrl-C stops the server\n", stderr);
    printf(strchr(s->host, ':') ? "http://[%s]:%s/\n" : "http://%s:%s/\n", s->host, port);
    fflush(stdout);
}

/* Waits a moment, and says whether one of the signals came. */
static bool tick(server *s, const sigset_t *signals)
{
    connections_cut_overdue(&s->connections);
    return sigtimedwait(signals, nullptr, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) > 0;
}

static hld_status serve(server *s, int listener, hld_error *err)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    signal(SIGPIPE, SIG_IGN);
    /* Under another allocator, glibc sets up its own at the first trim, and not safely on two
     * threads at once. */
    malloc_trim(0);
    struct MHD_Daemon *daemon = http_start(s, listener);
    if (!daemon)
        return set_failure(err, HLD_ERR_IO, "libmicrohttpd cannot start");
    announce(listener, &s->settings);
    while (!tick(s, &signals))
        continue;

    s->stopping = true;
    MHD_quiesce_daemon(daemon);
    shutdown(listener, SHUT_RDWR);
    if (s->n_requests > 0 && !s->settings.quiet)
        fputs("hld: finishing the requests under way; Ctrl-C again stops at once\n", stderr);
    /* At least one tick, for a request whose head is on its way. */
    do {
        if (tick(s, &signals))
            _exit(EXIT_FAILURE);
    } while (s->n_requests > 0);
    MHD_stop_daemon(daemon);
    return HLD_OK;
}

static int run(server *s, char **pairs, hld_error *err)
{
    if (server_open(s, pairs, err) != HLD_OK)
        return EXIT_USAGE;
    int listener = -1;
    hld_status status = open_listener(&listener, &s->settings, err);
    if (listener >= 0) {
        if (status == HLD_OK)
            status = serve(s, listener, err);
        close(listener);
    }
    return status == HLD_ERR_ARGUMENT ? EXIT_USAGE : status != HLD_OK;
}

int main(int argc, char **argv)
{
    server s;
    hld_error err = {};
    int exit_status = run(&s, argv + (argc > 0), &err);
    if (exit_status != EXIT_SUCCESS) {
        char shown[4 * sizeof err.message];
        hld_escape(shown, sizeof shown, err.message);
        fprintf(stderr, "hld: %s\n", shown);
    }
    server_close(&s);
    return exit_status;
}
