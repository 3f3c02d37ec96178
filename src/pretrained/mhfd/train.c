#include "pretrained/mhfd/train.h"

#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "levels/findings.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/mhfd/lessons.h"
#include "pretrained/mhfd/survey.h"
#include "pretrained/training/measurements.h"
#include "pretrained/training/parts.h"
#include "pretrained/training/tuning.h"
#include "train/folds.h"

/* The paper's microsoft/deberta-v3-large has over three times the parameters. */
#define DEFAULT_ENCODER "FacebookAI/roberta-base"

typedef struct {
    training *training;
    const hld_options *options;
    bool plain;
    char annotators[sizeof " syntax lm " HEAD_PART];

    corpus corpus;
    text_model encoder;
    passage_set examples;
    learner learner;
    measurements held_out;
} building;

static hld_status choose_parts(building *b, hld_error *err)
{
    static const char *const groups[] = {"semantic", "syntactic", "statistical", nullptr};
    static const char *const encoder_alone[] = {"semantic", nullptr};
    training *t = b->training;
    const hld_options *o = b->options;
    const bool *has = t->levels.has;
    TRY(level_list_parse(&t->levels, o->levels, b->plain ? encoder_alone : groups, err));
    if (strcmp(o->fusion, "attention") != 0 && strcmp(o->fusion, "mean") != 0)
        return fail(err, HLD_ERR_ARGUMENT, "--fusion takes attention or mean, not \"%s\"",
                    o->fusion);
    const char *syntax = "";
    if (has[GROUP_SEMANTIC])
        TRY(add_encoder_part(t, DEFAULT_ENCODER, err));
    if (has[GROUP_SYNTACTIC])
        TRY(add_syntax_part(&syntax, t, err));
    if (has[GROUP_STATISTICAL])
        TRY(add_lm_part(t, err));
    snprintf(b->annotators, sizeof b->annotators, "%s%s", syntax,
             has[GROUP_STATISTICAL] ? " lm" : "");
    return open_with_annotators(t, b->annotators, err);
}

static hld_status open_learner(building *b, hld_error *err)
{
    training *t = b->training;
    const hld_options *o = b->options;
    transformer_request request = {.to_tune = true,
                                   .n_frozen_layers = (size_t)given_or(o->freeze, 0)};
    if (t->levels.has[GROUP_SEMANTIC])
        TRY(text_model_open(&b->encoder, &t->model->file, encoder_annotator.name, o->encoder, o,
                            &request, err));
    b->learner = (learner){.head = {.encoder_width = b->encoder.network.config.width,
                                    .adapter_width = b->plain ? 0 : (size_t)o->adapter,
                                    .syntactic = t->levels.has[GROUP_SYNTACTIC],
                                    .statistical = t->levels.has[GROUP_STATISTICAL],
                                    .attends = !b->plain && strcmp(o->fusion, "attention") == 0},
                           .encoder = &b->encoder,
                           .n_workers = t->job->n_workers};
    head_lay_out(&b->learner.head, nullptr);
    return learner_open(&b->learner, (uint64_t)o->seed, err);
}

/* The unfinished model's digest covers the method, the parts' sources and their precision. */
static uint64_t digest_of_parts(const building *b)
{
    const head *h = &b->learner.head;
    const uint64_t facts[] = {b->training->model->file.digest, b->encoder.part.digest,
                              b->encoder.network.n_frozen, h->n_parameters, h->attends};
    return hash_bytes(facts, sizeof facts);
}

static void write_encoder(building *b)
{
    model_writer *writer = &b->training->writer;
    const transformer *network = &b->encoder.network;
    const char *part = encoder_annotator.name;
    model_writer_add_number(writer, part, "frozen-layers", (double)count_frozen_layers(network));
    model_writer_add(writer, part, "tuned", SECTION_F32, network->tuning, network->n_tuned);
}

static void write_levels(building *b)
{
    training *t = b->training;
    head_write(&t->writer, &b->learner.head, b->learner.tuning);
    add_level_names(&t->writer, &t->levels);
    for (size_t i = 0; i < t->levels.n; i++) {
        model_writer_add_text(&t->writer, t->levels.names[i], "kind", finding_level.name);
        model_writer_add_number(&t->writer, t->levels.names[i], "finding", (double)i);
    }
}

/* Gives the log-odds where no group tells anything. */
static hld_status learn(double *base, building *b, hld_error *err)
{
    training *t = b->training;
    const hld_options *o = b->options;
    learner *l = &b->learner;
    const loss_weights weights = {b->plain ? 0 : o->contrastive_weight, o->consistency_weight,
                                  o->diversity_weight, o->temperature};
    TRY(gather_examples(&b->examples, t, &b->corpus, FOLD_FITTED, &l->head, &b->encoder, err));
    TRY(fit_scales(l, t->job, &b->examples, !b->plain, err));
    TRY(tune_mhfd(l, t, &b->examples, &weights, digest_of_parts(b), err));
    TRY(fit_references(base, l, t->job, &b->examples, err));
    write_levels(b);
    if (l->head.encoder_width)
        write_encoder(b);
    return HLD_OK;
}

/* The texts held out are scored as any later text will be, by the model's own sections. */
static hld_status build(building *b, hld_error *err)
{
    training *t = b->training;
    double base;
    TRY(try_checkpoint(t->job, err));
    TRY(choose_parts(b, err));
    TRY(open_learner(b, err));
    TRY(corpus_read(&b->corpus, t, err));
    TRY(hold_out_a_fifth(&b->corpus.texts, (uint64_t)b->options->seed, err));
    TRY(learn(&base, b, err));
    learner_close(&b->learner);
    text_model_close(&b->encoder);

    size_t used = strlen(b->annotators);
    snprintf(b->annotators + used, sizeof b->annotators - used, " " HEAD_PART);
    TRY(open_with_annotators(t, b->annotators, err));
    TRY(measure_fold(&b->held_out, t, &b->corpus, FOLD_HELD_OUT, err));
    level_line sum = {.n = t->levels.n};
    for (size_t g = 0; g < sum.n; g++)
        sum.weights[g] = 1, sum.offsets[g] = base / (double)sum.n;
    TRY(add_line(t, &b->corpus, &b->held_out, &sum, err));
    buffer_puts(&t->summary.words, "held-out texts");
    return HLD_OK;
}

hld_status train_mhfd(training *t, hld_error *err)
{
    const hld_options *o = t->job->options;
    building b = {.training = t, .options = o, .plain = strcmp(o->method, "encoder") == 0};
    hld_status status = build(&b, err);
    measurements_free(&b.held_out);
    learner_close(&b.learner);
    passage_set_free(&b.examples);
    text_model_close(&b.encoder);
    corpus_free(&b.corpus);
    return status;
}
