/* Lists the files that a job's inputs name. Folders are entered in order of name. */
#ifndef HLD_FORMATS_WALK_H
#define HLD_FORMATS_WALK_H

#include <sys/stat.h>

#include "base/array.h"
#include "hld.h"

/* Set the first two members and zero the rest. */
typedef struct {
    const char *const *inputs;
    size_t n_inputs;
    void *folder; /* The walk through the folder inputs[0], if one is under way. */
    bool found_in_folder;
} input_walk;

/* The next path, which lasts until the next call, or null after the last. `fault->code` is not
 * HLD_OK where the path is a folder that cannot be listed or holds no files. */
const char *walk_next(input_walk *walk, hld_error *fault);

void walk_close(input_walk *walk);

/* What file managers, archivers and editors leave beside people's work. */
bool is_litter(slice name);

/* The bytes in all the files, or 0 if some input is a pipe. */
uint64_t total_input_size(const char *const *inputs, size_t n_inputs);

/* Whether reading the inputs would read this file, under any name. */
bool is_among_inputs(const struct stat *file, const char *const *inputs, size_t n_inputs);

#endif
