/* Where the models that come with hld are. */
#ifndef HLD_DETECT_SHIPPED_H
#define HLD_DETECT_SHIPPED_H

#include "store/model_file.h"

#define DEFAULT_MODEL "en-fast"

/* Opens the shipped model of that name if there is one, and otherwise the file at that path. */
hld_status open_named_model(model_file *file, const char *name, hld_error *err);

bool is_shipped_model(const char *name);

#endif
