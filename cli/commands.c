#include "commands.h"

#include <string.h>

#define SCORING (DETECT | EVAL | CALIBRATE | SERVE)

const command commands[] = {
    {"detect", DETECT, "[INPUT...]", "Tell whether texts were written by a language model.",
     hld_detect, nullptr},
    {"extract", EXTRACT, "[INPUT...]", "Print the text that detect reads from each document.",
     nullptr, hld_extract},
    {"serve", SERVE, "", "Offer detect as a web page and a JSON API on this computer.", nullptr,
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
     "the model, or with commas one for each language (" HLD_DEFAULT_MODELS ")"},
    {"model", "NAME|FILE", SERVE, "a model to offer; may be repeated (" HLD_DEFAULT_MODELS ")"},
    {"deep", nullptr, DETECT | EVAL | CALIBRATE | INFO,
     "use " DEEP_MODEL ": slower, and more accurate"},
    {"deep", nullptr, SERVE, "offer " DEEP_MODEL ", and then the default"},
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
    {"colour", "auto|always|never", DETECT, "whether to shade the text (auto)"},
    {"color", "auto|always|never", DETECT, "the same as --colour"},
    {"by", "FIELD,...", EVAL, "also measure by these fields, or by @file or @length"},
    {"format", "table|jsonl|csv|html", DETECT,
     "of the results (by the ending of --output, else table)"},
    {"format", "table|jsonl", EVAL | INFO | EXTRACT,
     "of the results (by the ending of --output, else table)"},
    {"output", "FILE", DETECT | EVAL | ANNOTATE | INFO | EXTRACT,
     "write here, once all is done; may end in .gz or .zst"},
    {"output", "MODEL", TRAIN | CALIBRATE, "the model file to write"},
    {"method", "fast|deep|hld|mhfd|BASELINE", TRAIN,
     "hld and mhfd are as published; the baselines are listed below (fast)"},
    {"name", "NAME", TRAIN, "the name in the model's id (custom)"},
    {"levels", "NAME,...", TRAIN, "the levels to fit (all of the method's)"},
    {"cost", "NUMBER", TRAIN, "higher follows the data more closely (1)"},
    {"tagger", "FILE", TRAIN,
     "a model to take it from, or CoNLL-U to train it on; for hld and mhfd, in place of --syntax"},
    {"vectors", "FILE", TRAIN,
     "a model to take them from, or word2vec text (" HLD_DEFAULT_MODEL ")"},
    {"language", "CODE", TRAIN, "zh for Chinese; or the language of a new tagger and vectors"},
    {"weight-field", "NAME", TRAIN, "the field that says how much a row counts"},
    {"syntax", "NAME|DIR", TRAIN, "the spaCy pipeline (spacy/en_core_web_sm)"},
    {"encoder", "NAME|DIR", TRAIN,
     "for deep and hld (sentence-transformers/all-MiniLM-L6-v2) or mhfd (FacebookAI/roberta-base)"},
    {"lm", "NAME|DIR", TRAIN, "the language model (openai-community/gpt2; for deep, none)"},
    {"observer", "NAME|DIR", TRAIN, "binoculars: the second one (distilbert/distilgpt2)"},
    {"precision", "int8|fp32", TRAIN, "of the pretrained parts (int8)"},
    {"seed", "N", TRAIN, "deep, hld and mhfd: of all that is random (0)"},
    {"subwords", "N", TRAIN, "deep: about how many the encoder learns from (10000000)"},
    {"hold-out", "SOURCE,...", TRAIN,
     "deep: the sources that set the thresholds (a fifth of each class)"},
    {"order", "K", TRAIN, "hld: the tokens of context at the counted levels (5)"},
    {"smoothing", "NUMBER", TRAIN, "hld: what is added to each count (5 / the number of symbols)"},
    {"tags", "universal|penn", TRAIN, "hld: the parts of speech (universal)"},
    {"context-words", "N", TRAIN, "hld: the words in a semantic context (4)"},
    {"stride", "N", TRAIN, "hld: the words from one semantic window to the next (2)"},
    {"neighbours", "M", TRAIN, "hld: the contexts retrieved for each class (4)"},
    {"context-temperature", "T", TRAIN, "hld: of the neighbours' weights (0.1)"},
    {"target-temperature", "T", TRAIN, "hld: of the targets' probabilities (0.1)"},
    {"kernel", "softmax|unnormalised|joint", TRAIN, "hld: over the targets (joint)"},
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
    {"fusion", "attention|mean", TRAIN, "mhfd: how the three groups are weighted (attention)"},
    {"contrastive-weight", "W", TRAIN, "mhfd: of the contrastive loss (0.1)"},
    {"consistency-weight", "W", TRAIN, "mhfd: of the consistency loss (0.1)"},
    {"diversity-weight", "W", TRAIN, "mhfd: of the diversity loss (0.01)"},
    {"temperature", "T", TRAIN, "mhfd: of the contrastive loss (0.07)"},
    {"keep-lengths", nullptr, TRAIN,
     "mhfd: learn from whole texts, even if one class's are longer"},
    {"checkpoint", "FILE", TRAIN,
     "deep, mhfd: where to resume from, and save to (MODEL.checkpoint)"},
    {"checkpoint-every", "S", TRAIN, "deep, mhfd: seconds between them, beside each epoch's (300)"},
    {"syntax", "NAME|DIR", ANNOTATE, "use this spaCy pipeline, which also finds heads"},
    {"precision", "fp32|int8", ANNOTATE, "of the spaCy pipeline (fp32)"},
    {"syntax", "NAME|DIR", SCORING, "where the model's spaCy pipeline is, if it has moved"},
    {"encoder", "NAME|DIR", SCORING, "where the model's encoder is, if it has moved"},
    {"lm", "NAME|DIR", SCORING, "where the model's language model is, if it has moved"},
    {"observer", "NAME|DIR", SCORING, "where Binoculars' second one is, if it has moved"},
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

const flag *next_flag(const command *c, const flag *after)
{
    for (const flag *f = after ? after + 1 : flags; f->name; f++)
        if (f->commands & c->id)
            return f;
    return nullptr;
}

const flag *find_flag(const command *c, const char *name, size_t length)
{
    const flag *f = next_flag(c, nullptr);
    while (f && (strlen(f->name) != length || memcmp(f->name, name, length) != 0))
        f = next_flag(c, f);
    return f;
}
