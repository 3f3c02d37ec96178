#include "pretrained/mhfd/lessons.h"

#include "base/error.h"
#include "base/hash.h"
#include "pretrained/training/tuning.h"

/* The paper's. */
#define EPOCHS 5
#define LEARNING_RATE 2e-5

typedef struct {
    learner *learner;
    const passage_set *examples;
    const loss_weights *weights;
    passage_example *batch;
} lessons;

static hld_status find_gradients(void *context, step_loss *loss, const uint32_t *examples, size_t n,
                                 dropout drop, hld_error *err)
{
    lessons *l = context;
    double greatest_weight = 1;
    for (size_t i = 0; i < n; i++) {
        l->batch[i] = l->examples->list.at[examples[i]];
        greatest_weight = fmax(greatest_weight, l->batch[i].weight);
    }
    TRY(learner_forward(l->learner, l->batch, n, drop, err));
    const batch_loss found = find_loss(&l->learner->fusion, l->batch, l->weights);
    *loss = (step_loss){found.total, found.classification, greatest_weight};
    return learner_back(l->learner, err);
}

hld_status tune_mhfd(learner *l, training *t, const passage_set *examples,
                     const loss_weights *weights, uint64_t parts, hld_error *err)
{
    const hld_options *o = t->job->options;
    const uint64_t facts[] = {parts, examples->digest, o->keep_lengths,
                              hash_bytes(weights, sizeof *weights)};
    lessons own = {l, examples, weights, calloc((size_t)o->batch, sizeof *own.batch)};
    const course c = {
        .head = {l->cpu, l->tuning, l->head.n_parameters, o->head_learning_rate},
        .encoder = encoder_parameters(&l->batcher, given_or(o->learning_rate, LEARNING_RATE)),
        .n_examples = examples->list.n,
        .n_epochs = (size_t)given_or(o->epochs, EPOCHS),
        .digest = hash_bytes(facts, sizeof facts),
        .find_gradients = find_gradients,
        .context = &own};
    hld_status status = own.batch ? tune(&c, t->job, err) : fail_memory(err);
    free(own.batch);

    add_tuning_settings(&t->writer, &c, o);
    model_writer_add_number(&t->writer, "tuning", "contrastive-weight", weights->contrastive);
    model_writer_add_number(&t->writer, "tuning", "consistency-weight", weights->consistency);
    model_writer_add_number(&t->writer, "tuning", "diversity-weight", weights->diversity);
    model_writer_add_number(&t->writer, "tuning", "temperature", weights->temperature);
    model_writer_add_number(&t->writer, "tuning", "keep-lengths", o->keep_lengths);
    return status;
}
