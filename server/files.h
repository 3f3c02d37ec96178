/* The route that does for uploaded files what `hld detect` does, and the one that watches it. */
#ifndef HLD_SERVER_FILES_H
#define HLD_SERVER_FILES_H

#include "request.h"

/* POST /v1/files */
void answer_files(request *r);

/* GET /v1/progress */
void answer_progress(request *r);

#endif
