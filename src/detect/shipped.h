/* What comes with libhld, and lies beside it: the shipped models and the second library. */
#ifndef HLD_DETECT_SHIPPED_H
#define HLD_DETECT_SHIPPED_H

#include "store/model_file.h"

/* Opens the shipped model of that name if there is one, and otherwise the file at that path. With
 * `shared`, it maps a file that will not be written into: a shipped one, or a read-only one. */
hld_status open_named_model(model_file *file, const char *name, bool shared, hld_error *err);

bool is_shipped_model(const char *name);

/* What libhld-pretrained exports under that name. Loads it from beside libhld, for good. */
hld_status pretrained_export(const void **out, const char *name, hld_error *err);

#endif
