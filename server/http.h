/* Takes requests through libmicrohttpd, on a thread for each connection, so that a long batch
 * holds up no other client. */
#ifndef HLD_SERVER_HTTP_H
#define HLD_SERVER_HTTP_H

#include "request.h"

/* Serves a socket that is listening. Null where it cannot. */
struct MHD_Daemon *http_start(server *s, int listener);

#endif
