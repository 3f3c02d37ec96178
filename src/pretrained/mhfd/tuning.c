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

/* Norms hide a ruined encoder from the loss, so its weights are watched too. Tuning changes the sum
 * of their squares by a few percent. */
#define DIVERGED_GROWTH 100

/* A coin's loss is log 2. */
#define USELESS_LOSS 0.68

typedef struct {
    learner *learner;
    job *job;
    const example_set *examples;
    const loss_weights *weights;
    size_t n_examples, batch_size, steps_in_epoch, n_steps;

    parameter_set sets[2];
    checkpoint checkpoint;
    size_t n_saved; /* The steps in the checkpoint. */
    time_t saved_at;

    uint32_t *order;        /* [examples] in this epoch */
    passage_example *batch; /* [batch_size] */
    double first_size;      /* Of the encoder. */
    double gradient_length;
    double loss_sum, classification_sum, n_losses; /* In this epoch. */
} tuning;

static uint64_t seed_for(const tuning *t, size_t epoch, size_t step)
{
    const uint64_t facts[] = {(uint64_t)t->job->options->seed, epoch, step};
    return hash_bytes(facts, sizeof facts);
}

static void shuffle(const tuning *t, size_t epoch)
{
    uint64_t random = seed_for(t, epoch, SIZE_MAX);
    for (size_t i = 0; i < t->n_examples; i++)
        t->order[i] = (uint32_t)i;
    random_shuffle(t->order, t->n_examples, &random);
}

static double encoder_size(const tuning *t)
{
    const parameter_set *s = &t->sets[1];
    return s->state ? s->device->kind->sum_squares(s->device, s->state, s->n) : 0;
}

/* Finds the gradients after so many steps, and fails if the weights have gone wrong. */
static hld_status try_batch(tuning *t, batch_loss *loss, size_t n_done, hld_error *err)
{
    size_t first = n_done % t->steps_in_epoch * t->batch_size;
    size_t n = MIN(t->batch_size, t->n_examples - first);
    double weight = 1;
    for (size_t i = 0; i < n; i++) {
        t->batch[i] = t->examples->list.at[t->order[first + i]];
        weight = fmax(weight, t->batch[i].weight);
    }
    const dropout drop = {(uint32_t)seed_for(t, 0, n_done), (float)t->job->options->dropout};
    TRY(learner_forward(t->learner, t->batch, n, drop, err));
    *loss = find_loss(&t->learner->fusion, t->batch, t->weights);
    TRY(learner_back(t->learner, err));
    t->gradient_length = gradient_length(t->sets, t->checkpoint.n_sets);
    const char *sign = !(encoder_size(t) <= DIVERGED_GROWTH * t->first_size)
                           ? "the encoder's weights have grown tenfold"
                       : !(loss->total < DIVERGED_LOSS * weight)
                           ? "the loss has grown a thousandfold"
                       : !isfinite(t->gradient_length) ? "the gradient is not finite"
                                                       : nullptr;
    if (sign)
        return fail(err, HLD_ERR_INPUT,
                    "training diverged at step %zu of %zu: %s; lower --learning-rate or "
                    "--head-learning-rate",
                    n_done, t->n_steps, sign);
    return HLD_OK;
}

static hld_status record_steps(tuning *t, size_t n_done, hld_error *err)
{
    bool ends_epoch = n_done % t->steps_in_epoch == 0;
    if (t->checkpoint.path &&
        (ends_epoch || difftime(time(nullptr), t->saved_at) >= t->job->options->checkpoint_every)) {
        TRY(checkpoint_save(&t->checkpoint, n_done, err));
        t->n_saved = n_done;
        t->saved_at = time(nullptr);
    }
    if (ends_epoch) {
        bool useless = n_done == t->n_steps && t->classification_sum > USELESS_LOSS * t->n_losses;
        job_note(t->job, "Epoch %zu: mean loss %.4f%s.", n_done / t->steps_in_epoch,
                 t->loss_sum / t->n_losses,
                 useless ? ", and it does no better than a coin; try other learning rates" : "");
        t->loss_sum = t->classification_sum = t->n_losses = 0;
    }
    return job_progress(t->job, (hld_progress){"tuning", n_done, t->n_steps, 0}, err);
}

/* A step's weights are saved only once the next batch has found them sound, so the last step is
 * followed by a batch too. */
static hld_status run(tuning *t, hld_error *err)
{
    size_t first = 0;
    t->first_size = encoder_size(t);
    if (t->checkpoint.path)
        TRY(checkpoint_load(&first, &t->checkpoint, err));
    if ((t->n_saved = first) > 0)
        job_note(t->job, "Resuming after step %zu of %zu, from %s.", first, t->n_steps,
                 t->checkpoint.path);
    t->saved_at = time(nullptr);
    for (size_t n_done = first;; n_done++) {
        batch_loss loss;
        if (n_done == first || n_done % t->steps_in_epoch == 0)
            shuffle(t, n_done / t->steps_in_epoch);
        TRY(try_batch(t, &loss, n_done, err));
        if (n_done > first)
            TRY(record_steps(t, n_done, err));
        if (n_done >= t->n_steps)
            return HLD_OK;
        t->loss_sum += loss.total;
        t->classification_sum += loss.classification;
        t->n_losses++;
        TRY(take_step(t->sets, t->checkpoint.n_sets, t->gradient_length, n_done + 1,
                      pace_at(n_done + 1, t->n_steps), err));
    }
}

/* The learning rates are left out, so that a run that diverged can go on with lower ones. */
static uint64_t digest_of_run(const tuning *t, uint64_t parts)
{
    const hld_options *o = t->job->options;
    const double settings[] = {o->seed, o->epochs, o->batch, o->dropout, o->keep_lengths};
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
                .n_examples = examples->list.n,
                .batch_size = (size_t)o->batch,
                .sets = {{l->cpu, l->tuning, l->head.n_parameters, o->head_learning_rate},
                         {l->pass.device, network->tuning, network->n_tuned, o->learning_rate}}};
    t.steps_in_epoch = (t.n_examples + t.batch_size - 1) / t.batch_size;
    t.n_steps = t.steps_in_epoch * (size_t)o->epochs;
    t.checkpoint =
        (checkpoint){job_checkpoint(j), digest_of_run(&t, parts), t.sets, network->tuning ? 2 : 1};
    t.order = calloc(t.n_examples, sizeof *t.order);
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
