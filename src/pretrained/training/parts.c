#include "pretrained/training/parts.h"

#include <stdio.h>

#include "base/error.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/part.h"

static hld_status add_part(training *t, const char *name, const char *given, const char *otherwise,
                           hld_error *err)
{
    const char *precision = t->job->options->precision;
    return part_record_source(&t->writer, name, given ? given : otherwise,
                              precision ? precision : "int8", err);
}

hld_status add_syntax_part(const char **annotator, training *t, hld_error *err)
{
    const hld_options *o = t->job->options;
    if (o->tagger && o->syntax)
        return fail(err, HLD_ERR_ARGUMENT,
                    "the tags come from --syntax or from --tagger; give one");
    *annotator = o->tagger ? "" : " syntax";
    if (o->tagger)
        return HLD_OK;
    return add_part(t, syntax_annotator.name, t->job->options->syntax, "spacy/en_core_web_sm", err);
}

hld_status add_lm_part(training *t, hld_error *err)
{
    return add_part(t, lm_annotator.name, t->job->options->lm, "openai-community/gpt2", err);
}

hld_status add_observer_part(training *t, hld_error *err)
{
    return add_part(t, OBSERVER_PART, t->job->options->observer, "distilbert/distilgpt2", err);
}

hld_status add_encoder_part(training *t, const char *otherwise, hld_error *err)
{
    return add_part(t, encoder_annotator.name, t->job->options->encoder, otherwise, err);
}

hld_status open_with_annotators(training *t, const char *names, hld_error *err)
{
    bool tags = t->job->options->tagger != nullptr;
    if (!t->model)
        TRY(training_add_vectors(t, err));
    if (!t->model && tags)
        TRY(training_add_tagger(t, err));
    /* The vectors and discourse tell prose in the model's language from what gets no verdict. */
    char all[96];
    snprintf(all, sizeof all, "spelling%s vectors discourse%s", tags ? " tagger-sequences" : "",
             names);
    TRY(training_open(t, all, err));
    parts_record_digests(&t->writer, &t->model->annotators);
    return HLD_OK;
}
