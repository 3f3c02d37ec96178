/* What kind of zip an archive is. */
#ifndef HLD_FORMATS_PACKAGE_H
#define HLD_FORMATS_PACKAGE_H

#include "formats/archive.h"

typedef enum {
    PACKAGE_ZIP,
    PACKAGE_DOCX,
    PACKAGE_ODT,
    PACKAGE_XLSX
} package_kind;

/* Goes by the members. Another program's package, such as a presentation, is an error. */
hld_status recognise_package(package_kind *out, archive *a, hld_error *err);

#endif
