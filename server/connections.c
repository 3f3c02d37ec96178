#include "connections.h"

#include <math.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>

#define LEAST_BYTES_A_SECOND 16000.0

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void connections_notify(void *list, struct MHD_Connection *http, void **context,
                        enum MHD_ConnectionNotificationCode event)
{
    connection_list *all = list;
    connection *c = *context;
    pthread_mutex_lock(&all->lock);
    if (event == MHD_CONNECTION_NOTIFY_STARTED && (c = *context = malloc(sizeof *c)) != nullptr) {
        c->socket = MHD_get_connection_info(http, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        c->deadline = now() + all->timeout;
        c->next = all->first;
        all->first = c;
    } else if (c) {
        connection **link = &all->first;
        while (*link != c)
            link = &(*link)->next;
        *link = c->next;
        free(c);
    }
    pthread_mutex_unlock(&all->lock);
}

void connection_expect(const connection_list *list, connection *c, size_t bytes)
{
    c->deadline = now() + list->timeout + (double)bytes / LEAST_BYTES_A_SECOND;
}

void connection_received(const connection_list *list, connection *c, size_t bytes)
{
    c->deadline = fmin(c->deadline + (double)bytes / LEAST_BYTES_A_SECOND, now() + list->timeout);
}

void connection_lift_deadline(connection *c)
{
    c->deadline = INFINITY;
}

/* libmicrohttpd closes a socket only after it has told of the end, so these are all still ours. */
void connections_cut_overdue(connection_list *list)
{
    double time = now();
    pthread_mutex_lock(&list->lock);
    for (const connection *c = list->first; c; c = c->next)
        if (c->deadline < time)
            shutdown(c->socket, SHUT_RDWR);
    pthread_mutex_unlock(&list->lock);
}
