/* Who may ask. Each check refuses the request where it fails. */
#ifndef HLD_SERVER_GUARD_H
#define HLD_SERVER_GUARD_H

#include "request.h"

/* Keeps out the pages of other sites, which any browser on this computer would let ask. */
bool check_host_and_origin(request *r);

bool check_token(request *r);

#endif
