/* probe_transformer FOLDER PRECISION TASK [FROZEN_LAYERS STEPS DROPOUT]
 *
 * Standard input is uint32s: the number of sequences, their lengths, and their ids. The tasks:
 *   states   writes the last hidden states, of one sequence at a time
 *   predict  takes each place's next id too, and writes a prediction for each
 *   learn    takes the states' gradient too, as floats, and writes the states, the parameters'
 *            gradients in the first step, and their values after the last
 * Standard error gets the processor's seconds for each sequence, or the clock's for each step. */
#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "base/workers.h"
#include "pretrained/transformer/optimiser.h"
#include "pretrained/transformer/pass.h"

#define LEARNING_RATE 1e-3

typedef struct {
    pass pass;
    sequences all;
    const void *more; /* What follows the ids. */
    float *out;
    size_t n_steps;
    float dropout;
} probe;

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static hld_status score(probe *p, hld_error *err)
{
    const transformer *t = p->pass.model;
    bool predicts = is_decoder(&t->config);
    for (size_t s = 0, row = 0; s < p->all.n_sequences; row += p->all.lengths[s++]) {
        const sequences one = {p->all.ids + row, p->all.lengths + s, 1, p->all.lengths[s]};
        double start = now(CLOCK_THREAD_CPUTIME_ID);
        TRY(pass_start(&p->pass, one, err));
        pass_forward(&p->pass, 0, t->n_stages);
        TRY(predicts ? pass_predict((prediction *)p->out, &p->pass, nullptr,
                                    (const uint32_t *)p->more + row, err)
                     : pass_read(p->out, &p->pass, err));
        fprintf(stderr, "%f\n", now(CLOCK_THREAD_CPUTIME_ID) - start);
        fwrite(p->out, predicts ? sizeof(prediction) : t->config.width * sizeof *p->out, one.n_rows,
               stdout);
    }
    return HLD_OK;
}

static void write_from_device(probe *p, const float *floats, size_t n)
{
    p->pass.device->kind->copy(p->pass.device, p->out, floats, n);
    fwrite(p->out, sizeof *p->out, n, stdout);
}

/* The frozen stages run in a pass of their own, which is not timed. */
static hld_status learn(probe *p, hld_error *err)
{
    const transformer *t = p->pass.model;
    size_t n_states = p->all.n_rows * t->config.width;
    float *frozen = p->out + MAX(n_states, t->n_tuned);
    p->pass.n_workers = available_cores();
    TRY(pass_start(&p->pass, p->all, err));
    if (t->n_frozen > 0) {
        pass_forward(&p->pass, 0, t->n_frozen);
        TRY(pass_read(frozen, &p->pass, err));
    }
    const parameter_set set = {p->pass.device, t->tuning, t->n_tuned, LEARNING_RATE};
    for (size_t step = 1; step <= p->n_steps; step++) {
        double start = now(CLOCK_MONOTONIC);
        TRY(pass_start_learning(&p->pass, p->all, (dropout){(uint32_t)step, p->dropout}, err));
        if (t->n_frozen > 0)
            pass_write(&p->pass, frozen);
        pass_forward(&p->pass, t->n_frozen, t->n_stages);
        TRY(pass_read(p->out, &p->pass, err));
        TRY(pass_back(&p->pass, p->more, err));
        if (step == 1) {
            fwrite(p->out, sizeof *p->out, n_states, stdout);
            write_from_device(p, t->tuning + t->n_tuned, t->n_tuned);
        }
        TRY(take_step(&set, 1, gradient_length(&set, 1), step, 1, err));
        fprintf(stderr, "%f\n", now(CLOCK_MONOTONIC) - start);
    }
    write_from_device(p, t->tuning, t->n_tuned);
    return HLD_OK;
}

static hld_status run(probe *p, buffer *input, hld_error *err)
{
    const transformer *t = p->pass.model;
    for (char *room; (room = buffer_room(input, BUFSIZ)) != nullptr && !feof(stdin);)
        input->n += fread(room, 1, BUFSIZ, stdin);
    if (input->failed || !input->at)
        return fail_memory(err);
    const uint32_t *numbers = (const uint32_t *)input->at;
    p->all = (sequences){numbers + 1 + *numbers, numbers + 1, *numbers, 0};
    for (size_t s = 0; s < p->all.n_sequences; s++)
        p->all.n_rows += p->all.lengths[s];
    p->more = p->all.ids + p->all.n_rows;
    if (!(p->out = calloc(2 * p->all.n_rows * t->config.width + t->n_tuned + 1, sizeof *p->out)))
        return fail_memory(err);
    return t->tuning ? learn(p, err) : score(p, err);
}

int main(int argc, char **argv)
{
    hld_error err = {.message = "see the top of probe_transformer.c for its usage"};
    transformer model = {};
    probe p = {.pass.model = &model};
    buffer input = {};
    transformer_request request = {.kind = &cpu_device, .to_tune = argc == 7};
    if (request.to_tune) {
        request.n_frozen_layers = strtoul(argv[4], nullptr, 10);
        p.n_steps = strtoul(argv[5], nullptr, 10);
        p.dropout = strtof(argv[6], nullptr);
    }
    request.decoder = argc == 4 && strcmp(argv[3], "predict") == 0;
    bool failed = argc < 4 || precision_from_name(&request.precision, argv[2], &err) ||

                  transformer_open(&model, argv[1], &request, &err) || run(&p, &input, &err);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    pass_free(&p.pass);
    transformer_close(&model);
    buffer_free(&input);
    free(p.out);
    return failed;
}
