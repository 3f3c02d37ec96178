/* The subcommands and their flags. Parsing, help, the man page and completion all read these. */
#ifndef HLD_CLI_COMMANDS_H
#define HLD_CLI_COMMANDS_H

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
    PULL = 256,
    READING = DETECT | TRAIN | EVAL | ANNOTATE | CALIBRATE | EXTRACT
};

#define DEEP_MODEL "en-deep"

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
    /* Null for a switch. Otherwise what it takes, with bars between the alternatives: a word in
     * lower case stands for itself, and one in capitals for something of that kind. */
    const char *value;
    unsigned commands;
    const char *help;
} flag;

extern const command commands[]; /* Ends with one that has no name. */

/* Each returns null if there is none. A command's first flag is the one after null. */
const command *find_command(const char *name);
const flag *next_flag(const command *c, const flag *after);
const flag *find_flag(const command *c, const char *name, size_t length);

#endif
