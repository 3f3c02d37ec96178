/* Eq. 12 names one group and an undefined residual. Here it sums over the groups, and the residual
 * is Eq. 10's F_fused:  F_final = LayerNorm(sum of g_i * F_i + sum of alpha_i F_i). */
#include "pretrained/mhfd/fusion.h"

#include "pretrained/mhfd/cosine.h"

static void lay_out(fusion *f, float_dealer *from)
{
    size_t n_groups = f->head->n_groups, block = f->n * FUSION_WIDTH;
    f->inputs = deal(from, f->n * f->head->n_features);
    f->d_inputs = deal(from, f->n * f->head->n_features);
    f->projected = deal(from, n_groups * block);
    f->keys = deal(from, n_groups * block);
    f->gates = deal(from, n_groups * block);
    f->weights = deal(from, n_groups * f->n);
    f->vectors = deal(from, (1 + n_groups) * block);
    f->d_vectors = deal(from, (1 + n_groups) * block);
    f->normalised = deal(from, (1 + n_groups) * block);
    f->scratch = deal(from, (1 + n_groups) * block);
    f->logits = deal(from, (1 + n_groups) * f->n);
    f->d_logits = deal(from, (1 + n_groups) * f->n);
}

bool fusion_start(fusion *f, const head *h, size_t n)
{
    float_dealer counter = {};
    f->head = h;
    f->n = n;
    lay_out(f, &counter);
    if (!resize_to_zeros(&f->memory, counter.n))
        return false;
    lay_out(f, &(float_dealer){.at = f->memory.at});
    return true;
}

/* Eq. 9 and 11 */
static void weigh_groups(device *d, fusion *f)
{
    const head *h = f->head;
    size_t n_rows = h->n_groups * f->n;
    const float *groups = vector_in(f->vectors, f, 0, 0);
    linear_forward(d, f->keys, &h->feature, groups, n_rows);
    linear_forward(d, f->gates, &h->gate, groups, n_rows);
    for (size_t i = 0; i < n_rows * FUSION_WIDTH; i++) {
        f->keys[i] = tanhf(f->keys[i]);
        f->gates[i] = logistic(f->gates[i]);
    }
    linear_forward(d, f->weights, &h->attention, f->keys, n_rows);
    for (size_t text = 0; text < f->n; text++) {
        float most = -INFINITY, total = 0;
        for (size_t row = text; row < n_rows; row += f->n)
            most = fmaxf(most, f->weights[row]);
        for (size_t row = text; row < n_rows; row += f->n)
            total += f->weights[row] = expf(f->weights[row] - most);
        for (size_t row = text; row < n_rows; row += f->n)
            f->weights[row] /= total;
    }
}

void fusion_forward(device *d, fusion *f)
{
    const head *h = f->head;
    size_t block = f->n * FUSION_WIDTH, n_rows = h->n_groups * f->n;
    float *fused = f->vectors, *groups = fused + block;
    for (size_t g = 0; g < h->n_groups; g++)
        linear_forward(d, f->projected + g * block, &h->groups[g].project,
                       features_in(f->inputs, f, &h->groups[g], 0), f->n);
    d->kind->activate(d, groups, f->projected, h->n_groups * block, GELU);
    for (size_t row = 0; row < n_rows; row++)
        f->weights[row] = 1 / (float)h->n_groups;
    if (h->attends)
        weigh_groups(d, f);
    for (size_t i = 0; i < h->n_groups * block; i++)
        fused[i % block] += (f->gates[i] + f->weights[i / FUSION_WIDTH]) * groups[i];
    d->kind->normalise(d, f->normalised, f->vectors, &h->norm, f->n + n_rows);
    linear_forward(d, f->logits, &h->classify, f->normalised, f->n + n_rows);
}

static void back_through(device *d, float *d_in, const linear *l, size_t to_gradient,
                         const float *dy, const float *in, size_t n_rows)
{
    if (to_gradient)
        linear_learn(d, l, to_gradient, dy, in, n_rows);
    linear_back(d, d_in, true, l, dy, n_rows);
}

static void weigh_groups_back(device *d, fusion *f, size_t to_gradient)
{
    const head *h = f->head;
    size_t block = f->n * FUSION_WIDTH, n_rows = h->n_groups * f->n, n = h->n_groups * block;
    const float *groups = f->vectors + block, *d_fused = f->d_vectors;
    float *d_groups = f->d_vectors + block, *dy = f->scratch, *d_scores = f->scratch + n;
    for (size_t i = 0; i < n; i++)
        dy[i] = d_fused[i % block] * groups[i] * f->gates[i] * (1 - f->gates[i]);
    back_through(d, d_groups, &h->gate, to_gradient, dy, groups, n_rows);

    for (size_t text = 0; text < f->n; text++) {
        float mean = 0;
        for (size_t row = text; row < n_rows; row += f->n) {
            d_scores[row] =
                dot(d_fused + text * FUSION_WIDTH, groups + row * FUSION_WIDTH, FUSION_WIDTH);
            mean += f->weights[row] * d_scores[row];
        }
        for (size_t row = text; row < n_rows; row += f->n)
            d_scores[row] = f->weights[row] * (d_scores[row] - mean);
    }
    d->kind->clear(d, dy, n);
    back_through(d, dy, &h->attention, to_gradient, d_scores, f->keys, n_rows);
    for (size_t i = 0; i < n; i++)
        dy[i] *= 1 - f->keys[i] * f->keys[i];
    back_through(d, d_groups, &h->feature, to_gradient, dy, groups, n_rows);
}

void fusion_back(device *d, fusion *f, bool learning)
{
    const head *h = f->head;
    size_t block = f->n * FUSION_WIDTH, n_rows = (1 + h->n_groups) * f->n;
    size_t to_gradient = learning ? h->n_parameters : 0;
    float unwanted[2][FUSION_WIDTH] = {}, *d_fused = f->d_vectors, *d_groups = d_fused + block;
    d->kind->clear(d, f->scratch, n_rows * FUSION_WIDTH);
    back_through(d, f->scratch, &h->classify, to_gradient, f->d_logits, f->normalised, n_rows);
    if (learning)
        norm_back(d, f->scratch, &h->norm, to_gradient, f->vectors, n_rows);
    else
        d->kind->normalise_back(d, f->scratch, unwanted[0], unwanted[1], f->vectors, &h->norm,
                                n_rows);
    d->kind->add(d, f->d_vectors, f->d_vectors, f->scratch, n_rows * FUSION_WIDTH, (dropout){});

    for (size_t i = 0; i < h->n_groups * block; i++)
        d_groups[i] += (f->gates[i] + f->weights[i / FUSION_WIDTH]) * d_fused[i % block];
    if (h->attends)
        weigh_groups_back(d, f, to_gradient);
    d->kind->activate_back(d, d_groups, f->projected, h->n_groups * block);
    for (size_t g = 0; g < MIN(h->n_groups, N_GROUPS); g++) { /* The bound is for the analyser. */
        const head_group *group = &h->groups[g];
        back_through(d, features_in(f->d_inputs, f, group, 0), &group->project, to_gradient,
                     d_groups + g * block, features_in(f->inputs, f, group, 0), f->n);
    }
}
