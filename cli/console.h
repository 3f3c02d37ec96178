/* Results to standard output; notes and the progress bar to standard error. */
#ifndef HLD_CLI_CONSOLE_H
#define HLD_CLI_CONSOLE_H

#include "hld.h"

typedef struct {
    bool output_is_terminal;
    bool bar_visible;
    double next_draw; /* In seconds. */
    int write_errno;  /* Why standard output could not be written, or 0. */
} console;

/* The bar is drawn only where standard error is a terminal. */
hld_sink console_open(console *c, bool quiet);

void console_clear_bar(console *c);

#endif
