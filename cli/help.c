#include "help.h"

#include <string.h>

#define HELP_COLUMN 27

/* Embedded from cli/man_page.roff: all of the page but its title and the commands. */
extern const char man_page_roff[];
static const char place_of_commands[] = ".\\\" The commands go here.\n";

static const char inputs[] =
    "Inputs are files, folders, zips, or - for standard input: text, Markdown, HTML,\n"
    "DOCX, ODT, RTF, PDF, JSON, CSV, TSV or XLSX, plain or in gzip or zstd.\n";

static const char baselines[] =
    "Baselines: encoder, which takes mhfd's options; and, on --lm, log-probability,\n"
    "log-rank, entropy, gltr, lrr, fast-detectgpt and binoculars.\n";

static void print_flag(FILE *to, const flag *f)
{
    int column = fprintf(to, "  --%s %s", f->name, f->value ? f->value : "");
    if (column >= HELP_COLUMN) {
        fputc('\n', to);
        column = 0;
    }
    fprintf(to, "%*s%s\n", HELP_COLUMN - column, "", f->help);
}

void print_help(FILE *to, const command *c)
{
    if (!c) {
        fputs("Usage: hld COMMAND [OPTION...] [INPUT...]\n\n", to);
        for (c = commands; c->name; c++)
            fprintf(to, "  %-10s %s\n", c->name, c->purpose);
        fputs("\nhld COMMAND --help lists the options, and hld --version the version.\n", to);
        return;
    }
    fprintf(to, "Usage: hld %s [OPTION...] %s\n\n%s\n%s\n", c->name, c->operands, c->purpose,
            c->id & READING ? inputs : "");
    for (const flag *f = next_flag(c, nullptr); f; f = next_flag(c, f))
        print_flag(to, f);
    if (c->id == TRAIN)
        fprintf(to, "\n%s", baselines);
}

/* A bare dash would be set as a hyphen, which cannot be pasted into a shell. */
static void print_roff(const char *request, const char *text)
{
    fputs(request, stdout);
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
}

static void print_man_section(const command *c)
{
    printf(".SS hld %s [OPTION...]", c->name);
    print_roff(*c->operands ? " " : "", c->operands);
    print_roff("\n", c->purpose);
    for (const flag *f = next_flag(c, nullptr); f; f = next_flag(c, f)) {
        print_roff("\n.TP\n\\fB\\-\\-", f->name);
        if (f->value)
            print_roff("\\fR \\fI", f->value);
        print_roff("\\fR\n", f->help);
    }
    putchar('\n');
    if (c->id == TRAIN)
        print_roff(".PP\n", baselines);
}

void print_man_page(void)
{
    const char *place = strstr(man_page_roff, place_of_commands);
    printf(".TH HLD 1 \"\" \"hld %s\"\n%.*s", hld_version(), (int)(place - man_page_roff),
           man_page_roff);
    print_roff(".PP\n", inputs);
    puts(".SH COMMANDS\nDefaults are in parentheses.");
    for (const command *c = commands; c->name; c++)
        print_man_section(c);
    fputs(place + strlen(place_of_commands), stdout);
}
