/* Cryptographic digests. The only user of OpenSSL. */
#ifndef HLD_PRETRAINED_HUB_DIGEST_H
#define HLD_PRETRAINED_HUB_DIGEST_H

#include <stdint.h>

#include "base/array.h"

#define MAX_DIGEST_BYTES 32

typedef enum {
    DIGEST_SHA1,
    DIGEST_SHA256
} digest_kind;

/* Null when out of memory, which the functions below take and the last reports. */
typedef struct evp_md_ctx_st digester;
digester *digest_start(digest_kind kind);
void digest_add(digester *d, slice bytes);

/* Frees the digester. Returns the digest's length, or 0. out: [MAX_DIGEST_BYTES] */
size_t digest_finish(uint8_t *out, digester *d);

/* In lower case, with a terminator. out: [2 * n + 1] */
void write_hexadecimal(char *out, const uint8_t *bytes, size_t n);

#endif
