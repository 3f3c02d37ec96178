/* The hld command: turns arguments into a job for the library. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.h"
#include "complete.h"
#include "console.h"
#include "help.h"
#include "serve.h"

enum {
    EXIT_UNREAD = 1,
    EXIT_USAGE = 2,
    EXIT_FILES_TOO = 3, /* From --complete: the shell should offer the names of files as well. */
    EXIT_PIPE_CLOSED = 128 + SIGPIPE /* As a shell reports it where the signal is not ignored. */
};

typedef struct {
    const command *command;
    hld_options *options;
    const char **operands;
    size_t n_operands;
    const char *model, *output, *colour;
    bool deep, cascade, names_encoder;
    server_arguments for_server;
    bool quiet, help;
} call;

[[gnu::format(printf, 3, 4)]]
static hld_status complain(hld_error *err, hld_status code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return err->code = code;
}

static bool pass_to_server(server_arguments *arguments, const char *name, const char *value)
{
    if (strcmp(name, "deep") != 0)
        return add_server_argument(arguments, name, value);
    return add_server_argument(arguments, "model", DEEP_MODEL) &&
           add_server_argument(arguments, "model", HLD_DEFAULT_MODELS);
}

static hld_status take_flag(call *c, const char *name, const char *value, hld_error *err)
{
    c->deep |= strcmp(name, "deep") == 0;
    c->deep |=
        c->command->id == SERVE && strcmp(name, "model") == 0 && strcmp(value, DEEP_MODEL) == 0;
    c->cascade |= strcmp(name, "cascade") == 0;
    c->names_encoder |= strcmp(name, "encoder") == 0;
    c->quiet |= strcmp(name, "quiet") == 0;
    if (c->command->id == SERVE)
        return pass_to_server(&c->for_server, name, value)
                   ? HLD_OK
                   : complain(err, HLD_ERR_ARGUMENT, "too many options");
    if (strcmp(name, "output") == 0)
        c->output = value;
    if (strcmp(name, "model") == 0)
        c->model = value;
    else if (strcmp(name, "colour") == 0 || strcmp(name, "color") == 0)
        c->colour = value;
    else if (strcmp(name, "quiet") != 0 && strcmp(name, "deep") != 0)
        return hld_options_set(c->options, name, value, err);
    return HLD_OK;
}

/* Takes "--name", "--name value" or "--name=value", and leaves `*at` on its last argument. */
static hld_status parse_flag(call *c, char ***at, hld_error *err)
{
    const char *argument = **at, *name = argument + 2, *value = strchr(argument, '=');
    const flag *f = argument[1] == '-' ? find_flag(c->command, name, strcspn(name, "=")) : nullptr;
    if (!f)
        return complain(err, HLD_ERR_ARGUMENT, "%s has no option %s; see hld %s --help",
                        c->command->name, argument, c->command->name);
    if (!f->value)
        return value ? complain(err, HLD_ERR_ARGUMENT, "--%s takes no value", f->name)
                     : take_flag(c, f->name, "true", err);
    if (!value && (!(*at)[1] || strncmp((*at)[1], "--", 2) == 0))
        return complain(err, HLD_ERR_ARGUMENT, "--%s needs a value", f->name);
    return take_flag(c, f->name, value ? value + 1 : *++*at, err);
}

/* Gathers the operands at the front of `arguments`. */
static hld_status parse(call *c, char **arguments, hld_error *err)
{
    c->operands = (const char **)arguments;
    bool flags_ended = false;
    for (char **at = arguments; *at; at++) {
        if (flags_ended || (*at)[0] != '-' || strcmp(*at, "-") == 0)
            c->operands[c->n_operands++] = *at;
        else if (strcmp(*at, "--") == 0)
            flags_ended = true;
        else if (strcmp(*at, "--help") == 0 || strcmp(*at, "-h") == 0)
            c->help = true;
        else if (parse_flag(c, &at, err) != HLD_OK)
            return err->code;
    }
    return HLD_OK;
}

static hld_status choose_colour(const call *c, hld_error *err)
{
    const char *refused = getenv("NO_COLOR");
    bool colour = !c->output && isatty(STDOUT_FILENO) && !(refused && *refused);
    if (strcmp(c->colour, "always") == 0 || strcmp(c->colour, "never") == 0)
        colour = c->colour[0] == 'a';
    else if (strcmp(c->colour, "auto") != 0)
        return complain(err, HLD_ERR_ARGUMENT, "--colour takes auto, always or never");
    return hld_options_set(c->options, "colour", colour ? "true" : "false", err);
}

/* Lines of prose are hard to read past 100 columns. */
static hld_status choose_width(const call *c, hld_error *err)
{
    struct winsize terminal;
    if (c->output || ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0 || terminal.ws_col == 0)
        return HLD_OK;
    char columns[8];
    snprintf(columns, sizeof columns, "%d", terminal.ws_col < 100 ? terminal.ws_col : 100);
    return hld_options_set(c->options, "width", columns, err);
}

/* Only the jobs that researchers repeat on one corpus keep anything derived from it on disk. */
static hld_status preset_cache(const call *c, hld_error *err)
{
    return c->command->id & (TRAIN | EVAL) ? hld_options_set(c->options, "cache-size", "4", err)
                                           : HLD_OK;
}

static hld_status settle_operands(call *c, hld_error *err)
{
    static const char *standard_input[] = {"-"};
    unsigned id = c->command->id;
    if (id == SERVE)
        return c->n_operands ? complain(err, HLD_ERR_ARGUMENT, "serve takes no inputs") : HLD_OK;
    if (id == INFO) {
        if (c->n_operands + (c->model != nullptr) > 1)
            return complain(err, HLD_ERR_ARGUMENT, "info takes one model");
        c->model = c->n_operands ? c->operands[0] : c->model;
        c->n_operands = 0;
    } else if ((id & (TRAIN | CALIBRATE) && !c->output) ||
               (id & (TRAIN | CALIBRATE | EVAL | PULL) && c->n_operands == 0)) {
        return complain(err, HLD_ERR_ARGUMENT, "usage: hld %s %s", c->command->name,
                        c->command->operands);
    } else if (c->n_operands == 0) {
        c->operands = standard_input;
        c->n_operands = 1;
        if (isatty(STDIN_FILENO) && !c->quiet)
            fputs("hld: reading standard input; end the text with Ctrl-D\n", stderr);
    }
    return HLD_OK;
}

static hld_status settle_model(call *c, hld_error *err)
{
    if (c->deep && c->model)
        return complain(err, HLD_ERR_ARGUMENT,
                        "--deep means --model " DEEP_MODEL ", so give only one");
    if (c->deep || (c->cascade && !c->model))
        c->model = DEEP_MODEL;
    return HLD_OK;
}

/* The shipped deep model fetches its encoder on first use. No other model is trusted to. */
static hld_status open_model(hld_model **out, const call *c, hld_error *err)
{
    hld_status status = hld_model_open(c->model, c->options, out, err);
    if (status != HLD_ERR_NOT_PULLED || !c->model || strcmp(c->model, DEEP_MODEL) != 0 ||
        c->names_encoder)
        return status;
    console screen;
    hld_job job = {.inputs = &c->model, .n_inputs = 1, .sink = console_open(&screen, c->quiet)};
    job.sink.write = nullptr;
    if (job.sink.note)
        job.sink.note(&screen,
                      DEEP_MODEL " needs its pretrained encoder, which is fetched once (90 MB)");
    status = hld_pull(&job, err);
    console_clear_bar(&screen);
    if (status == HLD_OK && job.unreadable > 0)
        return complain(
            err, HLD_ERR_IO,
            DEEP_MODEL " lacks its encoder; run `hld pull " DEEP_MODEL "` on a "
                       "computer that is online, copy the folder that it prints with `cp -rL`, and "
                       "name that with --encoder");
    return status != HLD_OK ? status : hld_model_open(c->model, c->options, out, err);
}

static int exit_status_of(hld_status status)
{
    return status == HLD_ERR_ARGUMENT ? EXIT_USAGE : status != HLD_OK;
}

static int run(const call *c, hld_error *err)
{
    hld_model *model = nullptr;
    bool serves = c->command->id == SERVE;
    if ((serves ? c->deep && !c->names_encoder : c->command->run != nullptr) &&
        open_model(&model, c, err) != HLD_OK)
        return EXIT_USAGE;
    err->code = HLD_OK;
    if (serves) {
        hld_model_close(model);
        return exit_status_of(become_server(&c->for_server, err));
    }
    console screen;
    hld_job job = {.inputs = c->operands,
                   .n_inputs = c->n_operands,
                   .options = c->options,
                   .sink = console_open(&screen, c->quiet)};
    hld_status status =
        model ? c->command->run(model, &job, err) : c->command->run_without_model(&job, err);
    console_clear_bar(&screen);
    hld_model_close(model);
    if (screen.write_errno == EPIPE) {
        err->code = HLD_OK;
        return EXIT_PIPE_CLOSED;
    }
    if (screen.write_errno)
        complain(err, HLD_ERR_IO, "cannot write the results: %s", strerror(screen.write_errno));
    if (status != HLD_OK)
        return exit_status_of(status);
    err->code = HLD_OK;
    return job.unreadable > 0 ? EXIT_UNREAD : EXIT_SUCCESS;
}

static int dispatch(char **arguments, hld_error *err)
{
    const char *first = arguments[0];
    if (strcmp(first, "--version") == 0)
        return printf("hld %s\n", hld_version()) < 0;
    if (strcmp(first, "--complete") == 0)
        return print_completions(arguments + 1) ? EXIT_FILES_TOO : EXIT_SUCCESS;
    if (strcmp(first, "--man") == 0) {
        print_man_page();
        return fflush(stdout) != 0;
    }
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
        print_help(stdout, arguments[1] ? find_command(arguments[1]) : nullptr);
        return EXIT_SUCCESS;
    }
    call c = {.command = find_command(first), .colour = "auto"};
    if (!c.command)
        return exit_status_of(
            complain(err, HLD_ERR_ARGUMENT, "there is no command \"%s\"; see hld --help", first));

    int exit_status = EXIT_SUCCESS;
    if (hld_options_new(&c.options, err) || preset_cache(&c, err) ||
        parse(&c, arguments + 1, err) ||
        (!c.help && (choose_colour(&c, err) || choose_width(&c, err) || settle_operands(&c, err) ||
                     settle_model(&c, err))))
        exit_status = exit_status_of(err->code);
    else if (c.help)
        print_help(stdout, c.command);
    else
        exit_status = run(&c, err);
    hld_options_free(c.options);
    return exit_status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr, nullptr);
        return EXIT_USAGE;
    }
    hld_error err = {};
    int exit_status = dispatch(argv + 1, &err);
    if (err.code != HLD_OK) {
        char shown[4 * sizeof err.message];
        hld_escape(shown, sizeof shown, err.message);
        fprintf(stderr, "hld: %s\n", shown);
    }
    return exit_status;
}
