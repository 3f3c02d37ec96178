/* A body of multipart/form-data, taken apart as it arrives. */
#ifndef HLD_SERVER_FORM_H
#define HLD_SERVER_FORM_H

#include "request.h"

#define MAX_FORM_PARTS 20000

/* Sets `r->form` if the request says that it is one. */
bool form_start(request *r);
bool form_add(request *r, const char *bytes, size_t count);

/* Sets the options that its fields name. The files lie in `r->input`, and their list belongs to
 * the form. */
bool form_finish(const hld_file **files, size_t *n_files, request *r);

void form_free(struct form *f);

#endif
