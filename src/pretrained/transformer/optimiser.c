#include "pretrained/transformer/optimiser.h"

#include "base/error.h"

#define WEIGHT_DECAY 0.01
#define WARM_UP_SHARE 0.1

double gradient_length(const parameter_set *sets, size_t n_sets)
{
    double sum = 0;
    for (const parameter_set *s = sets; s < sets + n_sets; s++)
        sum += s->device->kind->sum_squares(s->device, s->state + s->n, s->n);
    return sqrt(sum);
}

hld_status take_step(const parameter_set *sets, size_t n_sets, double length, size_t step,
                     double pace, hld_error *err)
{
    for (const parameter_set *s = sets; s < sets + n_sets; s++) {
        double rate = s->rate * pace;
        const adamw_step update = {
            .gradient_scale = (float)(1 / fmax(length, 1)),
            .keep = (float)(1 - rate * WEIGHT_DECAY),
            .step_size = (float)(rate / (1 - pow(ADAM_BETA_1, (double)step))),
            .second_scale = (float)(1 / (1 - pow(ADAM_BETA_2, (double)step)))};
        s->device->kind->adamw(s->device, s->state, s->n, &update);
        TRY(device_check(s->device, err));
    }
    return HLD_OK;
}

double pace_at(size_t step, size_t n_steps)
{
    double n_warming = ceil(WARM_UP_SHARE * (double)n_steps);
    return fmin((double)step / n_warming,
                (double)(n_steps + 1 - step) / ((double)n_steps + 1 - n_warming));
}
