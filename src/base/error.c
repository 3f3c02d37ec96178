#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void set_error(hld_error *err, hld_status code, const char *format, ...)
{
    if (!err)
        return;
    /* Through a copy, so that a caller can wrap the message already in `err`. */
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(err->message, message, strlen(message) + 1);
    err->code = code;
}

void set_system_error(hld_error *err, const char *what, int errno_value)
{
    char cause[128];
    if (strerror_r(errno_value, cause, sizeof cause) != 0)
        snprintf(cause, sizeof cause, "error %d", errno_value);
    set_error(err, HLD_ERR_IO, "%s: %s", what, cause);
}
