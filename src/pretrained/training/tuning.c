/* A step's examples and dropout follow from the seed and its number alone, so a checkpoint holds no
 * state of a generator. */
#include "pretrained/training/tuning.h"

#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/output_file.h"
#include "base/random.h"
#include "pretrained/training/checkpoint.h"

/* A batch's loss starts near 1. */
#define DIVERGED_LOSS 1000

/* Norms hide a ruined encoder from the loss, so the sum of its weights' squares is watched too. */
#define DIVERGED_GROWTH 100

/* A coin's loss is log 2. */
#define USELESS_LOSS 0.68

typedef struct {
    const course *course;
    job *job;
    size_t n_examples, batch_size, steps_in_epoch, n_steps;

    parameter_set sets[2];
    checkpoint checkpoint;
    size_t n_saved; /* The steps in the checkpoint. */
    time_t saved_at;

    uint32_t *order;   /* [n_examples] in this epoch */
    double first_size; /* Of the encoder. */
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
static hld_status try_batch(tuning *t, step_loss *loss, size_t n_done, hld_error *err)
{
    size_t first = n_done % t->steps_in_epoch * t->batch_size;
    size_t n = MIN(t->batch_size, t->n_examples - first);
    const dropout drop = {(uint32_t)seed_for(t, 0, n_done), (float)t->job->options->dropout};
    TRY(t->course->find_gradients(t->course->context, loss, t->order + first, n, drop, err));
    t->gradient_length = gradient_length(t->sets, t->checkpoint.n_sets);
    const char *sign = !(encoder_size(t) <= DIVERGED_GROWTH * t->first_size)
                           ? "the encoder's weights have grown tenfold"
                       : !(loss->total < DIVERGED_LOSS * loss->greatest_weight)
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
        step_loss loss;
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
static uint64_t digest_of_run(const course *c, const hld_options *o)
{
    const double settings[] = {o->seed, (double)c->n_epochs, o->batch, o->dropout};
    const uint64_t facts[] = {c->digest, hash_bytes(settings, sizeof settings)};
    return hash_bytes(facts, sizeof facts);
}

hld_status try_checkpoint(job *j, hld_error *err)
{
    output_file *trial = nullptr;
    const char *path = job_checkpoint(j);
    hld_status status = path ? output_file_open(&trial, path, err) : HLD_OK;
    output_file_close(trial);
    return status;
}

hld_status tune(const course *c, job *j, hld_error *err)
{
    tuning t = {.course = c,
                .job = j,
                .n_examples = c->n_examples,
                .batch_size = (size_t)j->options->batch,
                .sets = {c->head, c->encoder}};
    t.steps_in_epoch = (t.n_examples + t.batch_size - 1) / t.batch_size;
    t.n_steps = t.steps_in_epoch * c->n_epochs;
    t.checkpoint = (checkpoint){job_checkpoint(j), digest_of_run(c, j->options), t.sets,
                                c->encoder.state ? 2 : 1};
    t.order = calloc(t.n_examples, sizeof *t.order);
    hld_status status = t.order ? run(&t, err) : fail_memory(err);
    if (status != HLD_OK && t.n_saved > 0) {
        size_t used = strlen(err->message);
        snprintf(err->message + used, sizeof err->message - used, "; %s holds the first %zu steps",
                 t.checkpoint.path, t.n_saved);
    }
    free(t.order);
    return status;
}

void add_tuning_settings(model_writer *writer, const course *c, const hld_options *options)
{
    model_writer_add_number(writer, "tuning", "epochs", (double)c->n_epochs);
    model_writer_add_number(writer, "tuning", "batch", options->batch);
    model_writer_add_number(writer, "tuning", "learning-rate", c->encoder.rate);
    model_writer_add_number(writer, "tuning", "head-learning-rate", c->head.rate);
    model_writer_add_number(writer, "tuning", "dropout", options->dropout);
    model_writer_add_number(writer, "tuning", "seed", options->seed);
}
