/* Builds one class's datastore from the windows of its texts. */
#ifndef HLD_PRETRAINED_NEIGHBOURS_FIT_DATASTORE_H
#define HLD_PRETRAINED_NEIGHBOURS_FIT_DATASTORE_H

#include "pretrained/neighbours/datastore.h"

typedef struct {
    uint64_t key; /* Equal for equal contexts. */
    embedding context, target;
} stored_window;

typedef struct {
    stored_window *windows; /* [n > 0], which the fit reorders */
    size_t n, width;
    size_t n_lists; /* 0 to choose by the number of contexts. */
    uint64_t seed;
} datastore_source;

/* Free the datastore even where this fails. */
hld_status fit_datastore(datastore *out, const datastore_source *source, hld_error *err);
void fitted_datastore_free(datastore *d);

#endif
