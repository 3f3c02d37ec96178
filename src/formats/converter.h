/* Runs another program over bytes, with no shell and no file on disk, and within limits. */
#ifndef HLD_FORMATS_CONVERTER_H
#define HLD_FORMATS_CONVERTER_H

#include "base/array.h"
#include "hld.h"

#define CONVERTER_SECONDS 60 /* Unless HLD_CONVERTER_SECONDS says otherwise. */
#define MAX_CONVERTER_OUTPUT ((size_t)512 << 20)
#define MAX_CONVERTER_MEMORY ((size_t)4 << 30)

typedef struct {
    buffer output;
    char complaint[256]; /* The start of its standard error. */
    bool succeeded;
} conversion;

/* The program is found on the PATH and gets `input` as its standard input. It is an error of the
 * input's if the program is missing, where the message names `package`, or passes a limit. Free
 * the output even then. */
hld_status run_converter(conversion *out, const char *const *arguments, const char *package,
                         slice input, hld_error *err);

#endif
