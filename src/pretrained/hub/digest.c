#include "pretrained/hub/digest.h"

#include <openssl/evp.h>

digester *digest_start(digest_kind kind)
{
    digester *d = EVP_MD_CTX_new();
    if (d && EVP_DigestInit_ex(d, kind == DIGEST_SHA1 ? EVP_sha1() : EVP_sha256(), nullptr))
        return d;
    EVP_MD_CTX_free(d);
    return nullptr;
}

void digest_add(digester *d, slice bytes)
{
    if (d)
        EVP_DigestUpdate(d, bytes.at, bytes.n);
}

size_t digest_finish(uint8_t *out, digester *d)
{
    unsigned length = 0;
    bool done = d && EVP_DigestFinal_ex(d, out, &length);
    EVP_MD_CTX_free(d);
    return done ? length : 0;
}

void write_hexadecimal(char *out, const uint8_t *bytes, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        *out++ = "0123456789abcdef"[bytes[i] >> 4];
        *out++ = "0123456789abcdef"[bytes[i] & 15];
    }
    *out = '\0';
}
