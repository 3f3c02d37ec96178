/* The tables of commands.h, written out for a reader. */
#ifndef HLD_CLI_HELP_H
#define HLD_CLI_HELP_H

#include <stdio.h>

#include "commands.h"

/* With null, the list of commands. */
void print_help(FILE *to, const command *c);

/* hld(1), in roff. */
void print_man_page(void);

#endif
