/* How far packed bytes may swell before they count as a bomb. */
#ifndef HLD_FORMATS_EXPANSION_H
#define HLD_FORMATS_EXPANSION_H

#include <stdint.h>

#include "base/error.h"

/* Text packs to a third, and the dullest XML to a hundredth. */
#define MAX_PACKING_RATIO 200

/* What may be unpacked whatever the ratio: from a zip's member, from a zip with all that it holds
 * at any depth, and as rows: from gzip or zstd, or from a workbook, whose cells may share a text.
 */
#define FREE_MEMBER_BYTES ((uint64_t)16 << 20)
#define FREE_ARCHIVE_BYTES ((uint64_t)64 << 20)
#define FREE_STREAM_BYTES ((uint64_t)512 << 20)

static inline bool swells_too_far(uint64_t unpacked, uint64_t packed, uint64_t free_bytes)
{
    return unpacked > free_bytes && unpacked / MAX_PACKING_RATIO > packed;
}

#define fail_bomb(err, remedy)                                                                     \
    fail(err, HLD_ERR_INPUT, "unpacks to over %d times its size, as a zip bomb does" remedy,       \
         MAX_PACKING_RATIO)

#endif
