#include "commands.h"

#include <string.h>

#define READING (DETECT | TRAIN | EVAL | ANNOTATE | CALIBRATE | EXTRACT)
#define SCORING (DETECT | EVAL | CALIBRATE | SERVE)

static const command commands[] = {
    {"detect", DETECT, "[INPUT...]", "Tell whether texts were written by a language model.",
     hld_detect, nullptr},
    {"extract", EXTRACT, "[INPUT...]", "Print the text that detect reads from each document.",
     nullptr, hld_extract},
    {"serve", SERVE, "", "Offer the same as a web page and a JSON API on this computer.", nullptr,
     nullptr},
    {"train", TRAIN, "--output MODEL DATA...", "Fit a model to labelled texts.", nullptr,
     hld_train},
    {"eval", EVAL, "DATA...", "Measure a model on labelled texts.", hld_evaluate, nullptr},
    {"calibrate", CALIBRATE, "--output MODEL HUMAN_TEXTS...",
     "Refit a model's thresholds to texts that people wrote.", hld_calibrate, nullptr},
    {"annotate", ANNOTATE, "[INPUT...]", "Print tokens, tags and dependency labels as CoNLL-U.",
     hld_annotate, nullptr},
    {"pull", PULL, "NAME...", "Fetch pretrained models from the Hugging Face hub.", nullptr,
     hld_pull},
    {"info", INFO, "[MODEL]", "Describe a model.", hld_describe, nullptr},
    {},
};

static const flag flags[] = {
    {"model", "NAME|FILE", DETECT | EVAL | ANNOTATE | CALIBRATE | INFO,
     "the model, or with commas one for each language (en-fast,zh-fast)"},
    {"model", "NAME|FILE", SERVE, "a model to offer; may be repeated (en-fast,zh-fast)"},
    {"deep", nullptr, DETECT | EVAL | CALIBRATE | INFO, "use en-deep: slower, and more accurate"},
    {"deep", nullptr, SERVE, "offer en-deep, and then en-fast"},
    {"cascade", nullptr, DETECT | EVAL | INFO,
     "--deep, run only on passages where the fast levels are unsure"},
    {"host", "ADDRESS", SERVE, "the address to listen on (127.0.0.1)"},
    {"port", "N", SERVE, "the port, or 0 for any that is free"},
    {"token-file", "FILE", SERVE, "holds the token that clients must give"},
    {"timeout", "SECONDS", SERVE, "how long a client may be silent, or kept waiting (30)"},
    {"max-upload", "MB", SERVE, "the largest request (256)"},
    {"fpr", "RATE", DETECT | EVAL | INFO | SERVE,
     "the share of human texts that may be flagged (0.001)"},
    {"fpr", "RATE", CALIBRATE, "the lowest rate that the new model must support (0.001)"},
    {"explain", nullptr, DETECT, "show each token's evidence"},
    {"report", "FILE.html", DETECT, "also write a page with the verdicts and their evidence"},
    {"ignore", "FILE", DETECT | EXTRACT | SERVE, "leave out what matches this prompt or template"},
    {"keep-fields", nullptr, DETECT, "keep each row's own fields, and add the result"},
    {"keep", "VERDICT,...", DETECT, "write only the rows with these verdicts"},
    {"drop", "VERDICT,...", DETECT, "write only the rows with other verdicts"},
    {"level", "NAME", DETECT, "show one level's evidence only, in a table"},
    {"colour", "WHEN", DETECT, "shade the text: auto, always or never (auto)"},
    {"color", "WHEN", DETECT, "the same"},
    {"by", "FIELD,...", EVAL, "also measure by these fields, or by @file or @length"},
    {"format", "NAME", DETECT, "table, jsonl, csv or html (by the ending of --output, else table)"},
    {"format", "NAME", EVAL | INFO | EXTRACT,
     "table or jsonl (by the ending of --output, else table)"},
    {"output", "FILE", DETECT | EVAL | ANNOTATE | INFO | EXTRACT,
     "write here, once all is done; may end in .gz or .zst"},
    {"output", "MODEL", TRAIN | CALIBRATE, "the model file to write"},
    {"method", "NAME", TRAIN,
     "fast or deep; hld or mhfd, as published; or a baseline, below (fast)"},
    {"name", "NAME", TRAIN, "the name in the model's id (custom)"},
    {"levels", "NAME,...", TRAIN, "the levels to fit (all of the method's)"},
    {"cost", "NUMBER", TRAIN, "higher follows the data more closely (1)"},
    {"tagger", "FILE", TRAIN,
     "a model to take it from, or CoNLL-U to train it on; for hld and mhfd, in place of --syntax"},
    {"vectors", "FILE", TRAIN, "a model to take them from, or word2vec text (en-fast)"},
    {"language", "CODE", TRAIN, "zh for Chinese; or the language of a new tagger and vectors"},
    {"weight-field", "NAME", TRAIN, "the field that says how much a row counts"},
    {"syntax", "NAME|DIR", TRAIN, "the spaCy pipeline (spacy/en_core_web_sm)"},
    {"encoder", "NAME|DIR", TRAIN,
     "for deep and hld (sentence-transformers/all-MiniLM-L6-v2) or mhfd (FacebookAI/roberta-base)"},
    {"lm", "NAME|DIR", TRAIN, "the language model (openai-community/gpt2; for deep, none)"},
    {"observer", "NAME|DIR", TRAIN, "binoculars: the second one (distilbert/distilgpt2)"},
    {"precision", "NAME", TRAIN, "int8 or fp32, for the pretrained parts (int8)"},
    {"seed", "N", TRAIN, "deep, hld and mhfd: of all that is random (0)"},
    {"subwords", "N", TRAIN, "deep: about how many the encoder learns from (10000000)"},
    {"hold-out", "SOURCE,...", TRAIN,
     "deep: the sources that set the thresholds (a fifth of each class)"},
    {"order", "K", TRAIN, "hld: the tokens of context at the counted levels (5)"},
    {"smoothing", "NUMBER", TRAIN, "hld: what is added to each count (5 / the number of symbols)"},
    {"tags", "NAME", TRAIN, "hld: universal or penn (universal)"},
    {"context-words", "N", TRAIN, "hld: the words in a semantic context (4)"},
    {"stride", "N", TRAIN, "hld: the words from one semantic window to the next (2)"},
    {"neighbours", "M", TRAIN, "hld: the contexts retrieved for each class (4)"},
    {"context-temperature", "T", TRAIN, "hld: of the neighbours' weights (0.1)"},
    {"target-temperature", "T", TRAIN, "hld: of the targets' probabilities (0.1)"},
    {"kernel", "NAME", TRAIN, "hld: softmax, unnormalised or joint, over the targets (joint)"},
    {"lists", "N", TRAIN, "hld: in each class's index (by its size)"},
    {"probes", "N", TRAIN, "hld: the lists that a query visits (8)"},
    {"library-size", "WORDS", TRAIN, "hld: about how many in each class's tables (no limit)"},
    {"trials", "N", TRAIN, "hld: of the search for the trees' settings (60)"},
    {"full-trials", nullptr, TRAIN, "hld: grow every trial's trees in full; slower"},
    {"freeze", "N", TRAIN, "deep, mhfd: leave the embeddings and lowest N layers alone (2, 0)"},
    {"epochs", "N", TRAIN, "deep, mhfd: passes over the examples (1, 5)"},
    {"batch", "N", TRAIN, "deep, mhfd: examples in a step (16)"},
    {"learning-rate", "R", TRAIN, "deep, mhfd: the encoder's (1e-4, 2e-5)"},
    {"head-learning-rate", "R", TRAIN, "deep, mhfd: that of all else (1e-3)"},
    {"dropout", "RATE", TRAIN, "deep, mhfd: in the layers that are tuned (0.1)"},
    {"adapter", "WIDTH", TRAIN, "mhfd: of the task adapter, or 0 for none (64)"},
    {"fusion", "NAME", TRAIN, "mhfd: attention, or mean for equal weights (attention)"},
    {"contrastive-weight", "W", TRAIN, "mhfd: of that term of the loss (0.1)"},
    {"consistency-weight", "W", TRAIN, "mhfd: the same (0.1)"},
    {"diversity-weight", "W", TRAIN, "mhfd: the same (0.01)"},
    {"temperature", "T", TRAIN, "mhfd: of the contrastive loss (0.07)"},
    {"keep-lengths", nullptr, TRAIN,
     "mhfd: learn from whole texts, even if one class's are longer"},
    {"checkpoint", "FILE", TRAIN,
     "deep, mhfd: where to resume from, and save to (MODEL.checkpoint)"},
    {"checkpoint-every", "S", TRAIN, "deep, mhfd: seconds between them, beside each epoch's (300)"},
    {"syntax", "NAME|DIR", ANNOTATE, "use this spaCy pipeline, which also finds heads"},
    {"precision", "NAME", ANNOTATE, "fp32 or int8, with --syntax (fp32)"},
    {"syntax", "NAME|DIR", SCORING, "where the model's spaCy pipeline is, if it has moved"},
    {"encoder", "NAME|DIR", SCORING, "the same for its encoder"},
    {"lm", "NAME|DIR", SCORING, "the same for its language model"},
    {"observer", "NAME|DIR", SCORING, "the same for the second one, in Binoculars"},
    {"cache-size", "GB", TRAIN | EVAL, "of pretrained parts' annotations kept on disk (4)"},
    {"cache-size", "GB", DETECT | CALIBRATE, "of pretrained parts' annotations kept on disk (0)"},
    {"label-field", "NAME", TRAIN | EVAL | CALIBRATE, "the field that holds the label (label)"},
    {"human-label", "VALUE", TRAIN | EVAL | CALIBRATE, "a label that means human, such as 0"},
    {"machine-label", "VALUE", TRAIN | EVAL | CALIBRATE, "a label that means machine, such as 1"},
    {"text-field", "NAME", READING, "the field or column that holds the text (text)"},
    {"id-field", "NAME", DETECT | ANNOTATE | EXTRACT, "the field that names the row (id)"},
    {"encoding", "NAME", READING, "of files without a byte-order mark (utf-8)"},
    {"threads", "N", READING | SERVE, "how many to use (all cores)"},
    {"quiet", nullptr, READING | SERVE | PULL, "no progress bar and no notes, only errors"},
    {},
};

const command *find_command(const char *name)
{
    for (const command *c = commands; c->name; c++)
        if (strcmp(c->name, name) == 0)
            return c;
    return nullptr;
}

const flag *find_flag(const command *c, const char *name, size_t length)
{
    for (const flag *f = flags; f->name; f++)
        if (f->commands & c->id && strlen(f->name) == length && memcmp(f->name, name, length) == 0)
            return f;
    return nullptr;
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
        fputs("Inputs are files, folders, zips, or - for standard input: text, Markdown, HTML,\n"
              "DOCX, ODT, RTF, PDF, JSON, CSV, TSV or XLSX, plain or in gzip or zstd.\n",
              to);
    fputc('\n', to);
    for (const flag *f = flags; f->name; f++)
        if (f->commands & c->id)
            fprintf(to, "  --%s %-*s %s\n", f->name, 21 - (int)strlen(f->name),
                    f->value ? f->value : "", f->help);
    if (c->id == TRAIN)
        fputs("\nBaselines: encoder, which takes mhfd's options; and, on --lm, log-probability,\n"
              "log-rank, entropy, gltr, lrr, fast-detectgpt and binoculars.\n",
              to);
}
