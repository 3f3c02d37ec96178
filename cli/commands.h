/* The subcommands and their flags. Help and parsing both read these tables. */
#ifndef HLD_CLI_COMMANDS_H
#define HLD_CLI_COMMANDS_H

#include <stdio.h>

#include "hld.h"

enum {
    DETECT = 1,
    TRAIN = 2,
    EVAL = 4,
    ANNOTATE = 8,
    INFO = 16,
    CALIBRATE = 32,
    EXTRACT = 64,
    SERVE = 128,
    PULL = 256
};

typedef struct {
    const char *name;
    unsigned id;
    const char *operands, *purpose;

    /* One of these, but for `serve`, which is a program of its own. */
    hld_status (*run)(const hld_model *model, hld_job *job, hld_error *err);
    hld_status (*run_without_model)(hld_job *job, hld_error *err);
} command;

/* Most flags are passed to hld_options_set under the same name. */
typedef struct {
    const char *name;
    const char *value; /* What to call its value in the help; null for a switch. */
    unsigned commands;
    const char *help;
} flag;

/* Each returns null if there is none. */
const command *find_command(const char *name);
const flag *find_flag(const command *c, const char *name, size_t length);

/* With null, the list of commands. */
void print_help(FILE *to, const command *c);

#endif
