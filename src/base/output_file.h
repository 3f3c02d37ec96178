/* A file that appears only when it is complete. Whenever the process dies, the path holds the old
 * contents or the new. A device or a pipe is simply written to. */
#ifndef HLD_BASE_OUTPUT_FILE_H
#define HLD_BASE_OUTPUT_FILE_H

#include "base/array.h"
#include "hld.h"

typedef struct output_file output_file;

hld_status output_file_open(output_file **out, const char *path, hld_error *err);
hld_status output_file_write(output_file *file, slice bytes, hld_error *err);
hld_status output_file_commit(output_file *file, hld_error *err);

/* Discards whatever was not committed. */
void output_file_close(output_file *file);

#endif
