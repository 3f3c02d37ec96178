#include "pretrained/neighbours/level.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "pretrained/neighbours/datastore.h"
#include "pretrained/transformer/config.h"

typedef struct {
    interpolation how;
    size_t n_neighbours, n_probes;
    datastore stores[2]; /* Human, machine. */
} neighbour_tables;

target_kernel kernel_from_name(const char *name)
{
    static const char *const names[N_KERNELS] = {"softmax", "unnormalised", "joint"};
    target_kernel kernel = 0;
    while (kernel < N_KERNELS && strcmp(name, names[kernel]) != 0)
        kernel++;
    return kernel;
}

static hld_status open_neighbours(void *state, const model_file *file, const char *part,
                                  const kernel_set *, hld_error *err)
{
    neighbour_tables *t = state;
    const char *kernel;
    double n_neighbours, n_probes, width;
    TRY(model_file_text(&kernel, file, part, "kernel", err));
    if ((t->how.kernel = kernel_from_name(kernel)) == N_KERNELS)
        return fail_damaged(err, file, part, "kernel");
    TRY(model_file_setting(&t->how.context_temperature, file, part, "context-temperature",
                           LEAST_TEMPERATURE, 1e3, err));
    TRY(model_file_setting(&t->how.target_temperature, file, part, "target-temperature",
                           LEAST_TEMPERATURE, 1e3, err));
    TRY(model_file_setting(&n_neighbours, file, part, "neighbours", 1, MAX_NEIGHBOURS, err));
    TRY(model_file_setting(&n_probes, file, part, "probes", 1, MAX_PROBED_LISTS, err));
    TRY(model_file_setting(&width, file, part, "width", 1, MAX_TRANSFORMER_WIDTH, err));
    t->n_neighbours = (size_t)n_neighbours;
    t->n_probes = (size_t)n_probes;
    TRY(datastore_open(&t->stores[0], file, part, false, (size_t)width, err));
    return datastore_open(&t->stores[1], file, part, true, (size_t)width, err);
}

static double log_sum_exp(const double *x, size_t n)
{
    double most = -INFINITY, sum = 0;
    for (size_t i = 0; i < n; i++)
        most = fmax(most, x[i]);
    for (size_t i = 0; i < n; i++)
        sum += exp(x[i] - most);
    return most + log(sum);
}

double log_probability(const interpolation *how, const double *context_cosines,
                       const double *target_cosines, size_t n_neighbours)
{
    double contexts[MAX_NEIGHBOURS], targets[MAX_NEIGHBOURS], both[MAX_NEIGHBOURS];
    for (size_t m = 0; m < n_neighbours; m++) {
        contexts[m] = context_cosines[m] / how->context_temperature;
        targets[m] = target_cosines[m] / how->target_temperature;
        both[m] = contexts[m] + targets[m];
    }
    double result = log_sum_exp(both, n_neighbours);
    if (how->kernel != KERNEL_JOINT)
        result -= log_sum_exp(contexts, n_neighbours);
    if (how->kernel == KERNEL_SOFTMAX)
        result -= log_sum_exp(targets, n_neighbours);
    return result;
}

static double window_log_probability(const neighbour_tables *t, const datastore *d,
                                     const window_list *windows, size_t i)
{
    neighbour found[MAX_NEIGHBOURS];
    double contexts[MAX_NEIGHBOURS], targets[MAX_NEIGHBOURS];
    embedding context = embedding_at(windows->contexts, i, d->width);
    embedding target = embedding_at(windows->targets, i, d->width);
    size_t n = datastore_search(found, d, context, t->n_neighbours, t->n_probes);
    for (size_t m = 0; m < n; m++) {
        contexts[m] = found[m].cosine;
        targets[m] = cosine(target, embedding_at(d->targets, found[m].entry, d->width), d->width);
    }
    return log_probability(&t->how, contexts, targets, n);
}

/* HLD Eq. 3 over the windows. One class at a time, so that its centroids stay in the cache. */
static double score(const void *state, double *evidence, passage *p)
{
    const neighbour_tables *t = state;
    const window_list *windows = &p->windows;
    size_t n = windows->width == t->stores[0].width ? windows->n : 0;
    double human[PASSAGE_CAPACITY], mean = 0;
    if (evidence)
        memset(evidence, 0, p->n * sizeof *evidence);
    for (size_t i = 0; i < n; i++)
        human[i] = window_log_probability(t, &t->stores[0], windows, i);
    for (size_t i = 0; i < n; i++) {
        double share =
            (window_log_probability(t, &t->stores[1], windows, i) - human[i]) / (double)n;
        token_range target = windows->tokens[i];
        mean += share;
        for (size_t at = target.first; evidence && at < target.end; at++)
            evidence[at] += share / (target.end - target.first);
    }
    return mean;
}

const level_kind neighbour_level = {.name = "neighbours",
                                    .state_size = sizeof(neighbour_tables),
                                    .open = open_neighbours,
                                    .score = score};
