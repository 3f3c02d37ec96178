/* Reads a file a line at a time, for the formats that training takes its parts from. */
#ifndef HLD_FORMATS_LINES_H
#define HLD_FORMATS_LINES_H

#include "base/array.h"
#include "hld.h"

#define MAX_LINE_BYTES ((size_t)1 << 20)

/* The line comes without its ending, and a terminator follows it. */
typedef hld_status (*line_function)(void *context, slice line, hld_error *err);

/* Stops at the first error, and puts the file's name and the line's number before its message. */
hld_status read_lines(const char *path, line_function take, void *context, hld_error *err);

#endif
