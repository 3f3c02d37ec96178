/* Gives each connection a deadline. libmicrohttpd's own limit is on silence only, so a client that
 * sends a byte now and then could keep its place for ever. */
#ifndef HLD_SERVER_CONNECTIONS_H
#define HLD_SERVER_CONNECTIONS_H

#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>

#define MAX_CONNECTIONS 256

typedef struct connection {
    struct connection *next;
    int socket;
    _Atomic double deadline; /* In the seconds of the monotonic clock. */
} connection;

/* Initialise the lock, set `timeout`, and zero the rest. */
typedef struct {
    pthread_mutex_t lock;
    connection *first;
    double timeout;
} connection_list;

/* For MHD_OPTION_NOTIFY_CONNECTION. Leaves `*context` null when out of memory. */
void connections_notify(void *list, struct MHD_Connection *http, void **context,
                        enum MHD_ConnectionNotificationCode event);

/* Allows the timeout from now on, and as long as a slow line needs for that many bytes. */
void connection_expect(const connection_list *list, connection *c, size_t bytes);

/* Bytes that arrive earn time, up to the timeout. */
void connection_received(const connection_list *list, connection *c, size_t bytes);

/* While it is the client who waits. */
void connection_lift_deadline(connection *c);

void connections_cut_overdue(connection_list *list);

#endif
