/* Opens a job's files one after another: those that it names, those in its folders and those that
 * it holds in memory, and within them the members of zips and the sheets of workbooks. */
#ifndef HLD_FORMATS_INPUTS_H
#define HLD_FORMATS_INPUTS_H

#include "formats/readers.h"
#include "formats/stream.h"

/* For a file that is held whole: a document with its pictures, or a zip that is not on a disk. */
#define MAX_FILE_BYTES ((size_t)256 << 20)
#define MAX_ZIP_DEPTH 4

typedef struct {
    const char *path;     /* A member's is its container's, a slash, and its own name. */
    input_stream *stream; /* Null where there is a fault. */
    hld_error fault;
    document_reader reader; /* Set where the bytes are not text. */
    bool is_sheet;          /* The stream gives CSV. */
} input_file;

typedef struct input_list input_list;

/* Null when out of memory. The job must outlive it. */
input_list *input_list_new(const hld_job *job, bool digests);
void input_list_free(input_list *list);

/* Closes the file before, and opens the next. False after the last. */
bool input_list_next(input_file *out, input_list *list);

/* The bytes taken so far from the job's own files. */
uint64_t input_list_position(const input_list *list);

#endif
