/* Where things lie in a model file; docs/model-file.md describes it. Little-endian throughout. */
#ifndef HLD_STORE_LAYOUT_H
#define HLD_STORE_LAYOUT_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sections are used where they lie");

#define FORMAT_MAGIC "\x89HLD\r\n\x1a\n"
#define FORMAT_VERSION 1u
#define MAX_SECTIONS 4096
#define SECTION_ALIGNMENT 64

enum {
    HEADER_MAGIC = 0,     /* 8 bytes */
    HEADER_VERSION = 8,   /* u64 */
    HEADER_LENGTH = 16,   /* u64: bytes in the file */
    HEADER_DIGEST = 24,   /* u64: XXH3 of everything after it */
    HEADER_SECTIONS = 32, /* u64: entries in the table that follows */
    HEADER_SIZE = 40
};

enum {
    ENTRY_NAME = 0,    /* 56 bytes, padded with NUL */
    ENTRY_TYPE = 56,   /* u64: a section_type */
    ENTRY_OFFSET = 64, /* u64: bytes from the start of the file */
    ENTRY_COUNT = 72,  /* u64: items */
    ENTRY_SIZE = 80
};

typedef struct {
    char text[ENTRY_TYPE - ENTRY_NAME];
} section_name;

static inline section_name name_section(const char *part, const char *field)
{
    section_name name;
    snprintf(name.text, sizeof name.text, "%s.%s", part, field);
    return name;
}

static inline uint64_t load_u64(const char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline void store_u64(char *bytes, uint64_t value)
{
    memcpy(bytes, &value, sizeof value);
}

#endif
