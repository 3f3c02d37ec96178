/* Reads zip archives, and so the packages of office documents. The only user of minizip. */
#ifndef HLD_FORMATS_ARCHIVE_H
#define HLD_FORMATS_ARCHIVE_H

#include <stdint.h>

#include "base/array.h"
#include "hld.h"

#define MAX_ARCHIVE_MEMBERS 200000
#define NO_MEMBER SIZE_MAX

typedef struct archive archive;

/* The bytes, or the regular file, must outlive the archive. */
hld_status archive_open(archive **out, slice bytes, hld_error *err);
hld_status archive_open_file(archive **out, int fd, uint64_t size, hld_error *err);
void archive_close(archive *a);

/* Members are numbered in order of name. Names are UTF-8, with "/" between folders. */
size_t archive_count(const archive *a);
const char *archive_name(const archive *a, size_t member);
uint64_t archive_unpacked_size(const archive *a, size_t member);

/* In any letter case; NO_MEMBER if there is none. */
size_t archive_find(const archive *a, const char *name);

/* Starts on a member. Refuses one that is encrypted, or packed as only a zip bomb is. */
hld_status archive_select(archive *a, size_t member, hld_error *err);

/* A read_function for the selected member, whose `context` is the archive. It fills `size` bytes
 * if there are so many. */
hld_status archive_read(void *context, char *out, size_t size, size_t *n, hld_error *err);

/* Where a member lies in the bytes that were opened, with its checksum unread. False for one that
 * is compressed or damaged. */
bool archive_in_place(slice *out, archive *a, size_t member);

/* Selects a member of at most HLD_MAX_TEXT_BYTES by its name, to be read whole, and counts it. */
hld_status archive_select_part(size_t *size, archive *a, const char *name, hld_error *err);

/* Counts the rows that were made from a workbook, and refuses more than its size warrants. */
hld_status archive_count_rows(archive *a, uint64_t n_bytes, hld_error *err);

/* Of parts and rows together. */
uint64_t archive_bytes_made(const archive *a);

hld_status fail_damaged(hld_error *err);

#endif
