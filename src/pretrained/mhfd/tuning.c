/* A step's examples and dropout follow from the seed and its number alone, so a checkpoint holds no
 * state of a generator. */
#include "pretrained/mhfd/tuning.h"

#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/random.h"
#include "pretrained/mhfd/checkpoint.h"

/* A batch's loss starts near 1. */
#define DIVERGED_LOSS 1000

typedef struct {
    learner *learner;
    job *job;
    const example_set *examples;
    const loss_weights *weights;
    size_t batch_size, steps_in_epoch, n_steps;

    parameter_set sets[2];
    checkpoint checkpoint;
    size_t n_saved; /* The steps in the checkpoint. */
    time_t saved_at;

    uint32_t *order;        /* [examples] in this epoch */
    passage_example *batch; /* [batch_size] */
    double loss_sum, n_losses;
} tuning;

static uint64_t seed_for(const tuning *t, size_t epoch, size_t step)
{
    const uint64_t facts[] = {(uint64_t)t->job->options->seed, epoch, step};
    return hash_bytes(facts, sizeof facts);
}

static void shuffle(const tuning *t, size_t epoch)
{
    uint64_t random = seed_for(t, epoch, SIZE_MAX);
    for (uint32_t i = 0; i < t->examples->list.n; i++)
        t->order[i] = i;
    random_shuffle(t->order, t->examples->list.n, &random);
}

/* Counted from 0. */
static hld_status learn_from_batch(tuning *t, size_t step, hld_error *err)
{
    size_t first = step % t->steps_in_epoch * t->batch_size, n_sets = t->checkpoint.n_sets;
    size_t n = MIN(t->batch_size, t->examples->list.n - first);
    for (size_t i = 0; i < n; i++)
        t->batch[i] = t->examples->list.at[t->order[first + i]];
    const dropout drop = {(uint32_t)seed_for(t, 0, step), (float)t->job->options->dropout};
    TRY(learner_forward(t->learner, t->batch, n, drop, err));
    double loss = find_loss(&t->learner->fusion, t->batch, t->weights), weight = 0;
    TRY(learner_back(t->learner, err));
    double length = gradient_length(t->sets, n_sets);
    for (size_t i = 0; i < n; i++)
        weight = fmax(weight, t->batch[i].weight);
    if (!(loss < DIVERGED_LOSS * fmax(weight, 1) && isfinite(length)))
        return fail(err, HLD_ERR_INPUT,
                    "training diverged at step %zu of %zu, with a loss of %.3g and a gradient of "
                    "%.3g; lower --learning-rate or --head-learning-rate",
                    step + 1, t->n_steps, loss, length);
    t->loss_sum += loss;
    t->n_losses++;
    return take_step(t->sets, n_sets, length, step + 1, pace_at(step + 1, t->n_steps), err);
}

static hld_status finish_step(tuning *t, size_t n_done, hld_error *err)
{
    bool ends_epoch = n_done % t->steps_in_epoch == 0;
    if (t->checkpoint.path &&
        (ends_epoch || difftime(time(nullptr), t->saved_at) >= t->job->options->checkpoint_every)) {
        TRY(checkpoint_save(&t->checkpoint, n_done, err));
        t->n_saved = n_done;
        t->saved_at = time(nullptr);
    }
    if (ends_epoch) {
        job_note(t->job, "Epoch %zu: mean loss %.4f.", n_done / t->steps_in_epoch,
                 t->loss_sum / t->n_losses);
        t->loss_sum = t->n_losses = 0;
    }
    return job_progress(t->job, (hld_progress){"tuning", n_done, t->n_steps, 0}, err);
}

static hld_status run(tuning *t, hld_error *err)
{
    size_t first = 0;
    if (t->checkpoint.path)
        TRY(checkpoint_load(&first, &t->checkpoint, err));
    if ((t->n_saved = first) > 0)
        job_note(t->job, "Resuming after step %zu of %zu, from %s.", first, t->n_steps,
                 t->checkpoint.path);
    t->saved_at = time(nullptr);
    for (size_t step = first; step < t->n_steps; step++) {
        if (step == first || step % t->steps_in_epoch == 0)
            shuffle(t, step / t->steps_in_epoch);
        TRY(learn_from_batch(t, step, err));
        TRY(finish_step(t, step + 1, err));
    }
    return HLD_OK;
}

/* The learning rates are left out, so that a run that diverged can go on with lower ones. */
static uint64_t digest_of_run(const tuning *t, uint64_t parts)
{
    const hld_options *o = t->job->options;
    const double settings[] = {o->seed, o->epochs, o->batch, o->dropout};
    const uint64_t facts[] = {parts, t->examples->digest, hash_bytes(settings, sizeof settings),
                              hash_bytes(t->weights, sizeof *t->weights)};
    return hash_bytes(facts, sizeof facts);
}

hld_status tune(learner *l, job *j, const example_set *examples, const loss_weights *weights,
                uint64_t parts, hld_error *err)
{
    const hld_options *o = j->options;
    const transformer *network = l->pass.model;
    tuning t = {.learner = l,
                .job = j,
                .examples = examples,
                .weights = weights,
                .batch_size = (size_t)o->batch,
                .sets = {{l->cpu, l->tuning, l->head.n_parameters, o->head_learning_rate},
                         {l->pass.device, network->tuning, network->n_tuned, o->learning_rate}}};
    t.steps_in_epoch = (examples->list.n + t.batch_size - 1) / t.batch_size;
    t.n_steps = t.steps_in_epoch * (size_t)o->epochs;
    t.checkpoint =
        (checkpoint){job_checkpoint(j), digest_of_run(&t, parts), t.sets, network->tuning ? 2 : 1};
    t.order = calloc(examples->list.n, sizeof *t.order);
    t.batch = calloc(t.batch_size, sizeof *t.batch);
    hld_status status = t.order && t.batch ? run(&t, err) : fail_memory(err);
    if (status != HLD_OK && t.n_saved > 0) {
        size_t used = strlen(err->message);
        snprintf(err->message + used, sizeof err->message - used, "; %s holds the first %zu steps",
                 t.checkpoint.path, t.n_saved);
    }
    free(t.order);
    free(t.batch);
    return status;
}
