/* One file of a pretrained model, mapped, and errors that say how to mend it. */
#ifndef HLD_PRETRAINED_HUB_PART_FILE_H
#define HLD_PRETRAINED_HUB_PART_FILE_H

#include "base/array.h"
#include "hld.h"
#include "pretrained/hub/known_files.h"

typedef struct {
    slice bytes;
    char *path;          /* For messages, */
    const char *example; /* and a model to fetch in place of this one. */
} part_file;

/* `name` is relative to the folder; with null, `folder` is the whole path. Close the file even
 * where this fails. */
hld_status part_file_open(part_file *file, const char *folder, const char *name, hld_error *err);
void part_file_close(part_file *file);

/* A link that leads nowhere counts, so that it is reported and not passed over. */
bool part_file_exists(const char *folder, const char *name);

/* Reads all of the file, and leaves none of it in this process's memory. */
uint64_t part_file_digest(const part_file *file);

/* Gives back the memory that reading has used. The bytes stay readable. */
void part_file_release(const part_file *file);

/* "<path> is damaged: <cause>; <the command that mends it>". */
[[gnu::format(printf, 3, 4)]]
void set_part_damaged(hld_error *err, const part_file *file, const char *format, ...);
#define fail_part_damaged(err, ...) (set_part_damaged(err, __VA_ARGS__), HLD_ERR_MODEL)

/* "<path> is not supported: <cause>; <the command that fetches the model `example`>". */
[[gnu::format(printf, 4, 5)]]
void set_part_unsupported(hld_error *err, const part_file *file, const char *example,
                          const char *format, ...);
#define fail_part_unsupported(err, ...) (set_part_unsupported(err, __VA_ARGS__), HLD_ERR_MODEL)

#endif
