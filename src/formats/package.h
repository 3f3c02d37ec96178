/* What kind of zip an archive is, and how the parts of an Office Open XML package are related. */
#ifndef HLD_FORMATS_PACKAGE_H
#define HLD_FORMATS_PACKAGE_H

#include "formats/archive.h"

#define MAX_PART_NAME 256

typedef enum {
    PACKAGE_ZIP,
    PACKAGE_DOCX,
    PACKAGE_ODT,
    PACKAGE_XLSX
} package_kind;

/* Goes by the members. Another program's package, such as a presentation, is an error. */
hld_status recognise_package(package_kind *out, archive *a, hld_error *err);

/* The part that `source` points to by the relationship with this id, or of this type, such as
 * "styles"; "" if there is none. The package's own `source` is "". */
hld_status related_part(char out[MAX_PART_NAME], archive *package, const char *source,
                        const char *id_or_type, hld_error *err);

#endif
