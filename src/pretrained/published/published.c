#include "pretrained/published/published.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/neighbours/level.h"
#include "pretrained/training/parts.h"
#include "train/folds.h"

/* The paper's Table 12. */
#define DEFAULT_ENCODER "sentence-transformers/all-MiniLM-L6-v2"

static hld_status check_options(const hld_options *options, hld_error *err)
{
    if (strcmp(options->tags, "universal") != 0 && strcmp(options->tags, "penn") != 0)
        return fail(err, HLD_ERR_ARGUMENT, "--tags takes universal or penn, not \"%s\"",
                    options->tags);
    if (kernel_from_name(options->kernel) == N_KERNELS)
        return fail(err, HLD_ERR_ARGUMENT,
                    "--kernel takes softmax, unnormalised or joint, not \"%s\"", options->kernel);
    return HLD_OK;
}

static hld_status add_annotators(training *t, hld_error *err)
{
    const hld_options *o = t->job->options;
    const bool *has = t->levels.has;
    bool encodes = has[LEVEL_WORD] || has[LEVEL_SEMANTIC],
         parses = has[LEVEL_POS] || has[LEVEL_DEP];
    const char *syntax = "";
    if (encodes)
        TRY(add_encoder_part(t, DEFAULT_ENCODER, err));
    if (parses)
        TRY(add_syntax_part(&syntax, t, err));
    if (has[LEVEL_SEMANTIC]) {
        model_writer_add_number(&t->writer, encoder_annotator.name, "stride", o->stride);
        model_writer_add_number(&t->writer, encoder_annotator.name, "context-words",
                                o->context_words);
    }
    char names[sizeof " encoder syntax"];
    snprintf(names, sizeof names, "%s%s", encodes ? " encoder" : "", syntax);
    return open_with_annotators(t, names, err);
}

static hld_status build(training *t, corpus *c, hld_error *err)
{
    TRY(level_list_parse(&t->levels, t->job->options->levels, hld_level_names, err));
    TRY(check_options(t->job->options, err));
    TRY(add_annotators(t, err));
    TRY(corpus_read(c, t, err));
    TRY(make_halves(&c->texts, (uint64_t)t->job->options->seed, err));
    TRY(add_library(t, c, err));
    TRY(training_open(t, nullptr, err));
    return add_classifier(t, c, err);
}

hld_status train_published(training *t, hld_error *err)
{
    corpus c = {};
    hld_status status = build(t, &c, err);
    corpus_free(&c);
    return status;
}
