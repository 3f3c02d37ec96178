/* Errors are values: a code, and a message that says what to do. */
#ifndef HLD_BASE_ERROR_H
#define HLD_BASE_ERROR_H

#include "hld.h"

/* Fills `err`, which may be null. */
[[gnu::format(printf, 3, 4)]]
void set_error(hld_error *err, hld_status code, const char *format, ...);

/* Fills `err` with "<what>: <the system's words for errno_value>". */
void set_system_error(hld_error *err, const char *what, int errno_value);

/* These are macros so that the compiler and the analyser see which status comes back. */
#define fail(err, code, ...) (set_error(err, code, __VA_ARGS__), (code))
#define fail_memory(err) fail(err, HLD_ERR_MEMORY, "out of memory")
#define fail_system(err, what, errno_value) (set_system_error(err, what, errno_value), HLD_ERR_IO)

/* Returns a failed status to the caller. For functions that hold no resources. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        hld_status tried = (call);                                                                 \
        if (tried != HLD_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#endif
