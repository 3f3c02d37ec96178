/* Files that are mapped into memory. */
#ifndef HLD_BASE_MAPPING_H
#define HLD_BASE_MAPPING_H

#include "base/array.h"
#include "hld.h"

/* Puts a copy in the place of a whole read-only mapping, so that nothing done to its file shows in
 * it any more. Pointers into it stay good, and it is unmapped as before. */
hld_status mapping_detach(slice mapped, hld_error *err);

#endif
