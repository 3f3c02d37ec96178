#include "commands.h"

#include <string.h>

#define READING (DETECT | TRAIN | EVAL | ANNOTATE | CALIBRATE)

static hld_status train(const hld_model *unused, hld_job *job, hld_error *err)
{
    (void)unused;
    return hld_train(job, err);
}

static const command commands[] = {
    {"detect", DETECT, "[INPUT...]", "Tell whether texts were written by a language model.",
     hld_detect},
    {"train", TRAIN, "--output MODEL DATA...", "Fit a model to labelled texts.", train},
    {"eval", EVAL, "DATA...", "Measure a model on labelled texts.", hld_evaluate},
    {"calibrate", CALIBRATE, "--output MODEL HUMAN_TEXTS...",
     "Refit a model's thresholds to texts that people wrote.", hld_calibrate},
    {"annotate", ANNOTATE, "[INPUT...]", "Print tokens, tags and dependency labels as CoNLL-U.",
     hld_annotate},
    {"info", INFO, "[MODEL]", "Describe a model.", hld_describe},
    {0},
};

static const flag flags[] = {
    {"model", "NAME|FILE", DETECT | EVAL | ANNOTATE | CALIBRATE | INFO,
     "the model to use (en-fast)"},
    {"fpr", "RATE", DETECT | EVAL | INFO, "the share of human texts that may be flagged (0.001)"},
    {"fpr", "RATE", CALIBRATE, "the lowest rate that the new model must support (0.001)"},
    {"explain", NULL, DETECT, "show each token's evidence"},
    {"level", "NAME", DETECT, "show one level's evidence only, in a table"},
    {"colour", "WHEN", DETECT, "shade the text: auto, always or never (auto)"},
    {"color", "WHEN", DETECT, "the same"},
    {"by", "FIELD,...", EVAL, "also measure by these fields, or by @file or @length"},
    {"format", "NAME", DETECT, "table, jsonl or csv (by the ending of --output, else table)"},
    {"format", "NAME", EVAL | INFO, "table or jsonl (by the ending of --output, else table)"},
    {"output", "FILE", DETECT | EVAL | ANNOTATE | INFO, "write here, once all is done"},
    {"output", "MODEL", TRAIN | CALIBRATE, "the model file to write"},
    {"method", "NAME", TRAIN, "the method (fast)"},
    {"name", "NAME", TRAIN, "the name in the model's id (custom)"},
    {"levels", "NAME,...", TRAIN, "the levels to fit (word,pos,dep,semantic)"},
    {"cost", "NUMBER", TRAIN, "higher follows the data more closely (1)"},
    {"tagger", "FILE", TRAIN, "a model to take it from, or CoNLL-U to train it on (en-fast)"},
    {"vectors", "FILE", TRAIN, "a model to take them from, or word2vec text (en-fast)"},
    {"language", "CODE", TRAIN, "the language of a new tagger and vectors"},
    {"weight-field", "NAME", TRAIN, "the field that says how much a row counts"},
    {"label-field", "NAME", TRAIN | EVAL | CALIBRATE, "the field that holds the label (label)"},
    {"human-label", "VALUE", TRAIN | EVAL | CALIBRATE, "a label that means human, such as 0"},
    {"machine-label", "VALUE", TRAIN | EVAL | CALIBRATE, "a label that means machine, such as 1"},
    {"text-field", "NAME", READING, "the field of a JSON row that holds the text (text)"},
    {"id-field", "NAME", DETECT | ANNOTATE, "the field that names the row (id)"},
    {"encoding", "NAME", READING, "of files without a byte-order mark (utf-8)"},
    {"threads", "N", READING, "how many to use (all cores)"},
    {"quiet", NULL, READING, "no progress bar and no notes, only errors"},
    {0},
};

const command *find_command(const char *name)
{
    for (const command *c = commands; c->name; c++)
        if (strcmp(c->name, name) == 0)
            return c;
    return NULL;
}

const flag *find_flag(const command *c, const char *name, size_t length)
{
    for (const flag *f = flags; f->name; f++)
        if (f->commands & c->id && strlen(f->name) == length && memcmp(f->name, name, length) == 0)
            return f;
    return NULL;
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
    fprintf(to, "Usage: hld %s [OPTION...] %s\n\n%s\n", c->name, c->operands, c->purpose);
    if (c->id & READING)
        fputs("Inputs are text, JSON lines or JSON arrays, plain or in gzip or zstd: files,\n"
              "folders, or - for standard input.\n",
              to);
    fputc('\n', to);
    for (const flag *f = flags; f->name; f++)
        if (f->commands & c->id)
            fprintf(to, "  --%s %-*s %s\n", f->name, 20 - (int)strlen(f->name),
                    f->value ? f->value : "", f->help);
}
