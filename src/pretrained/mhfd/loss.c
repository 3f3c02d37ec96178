/* Each term is a mean over the batch. Its function takes its weight, and returns it weighted. */
#include "pretrained/mhfd/loss.h"

#include "pretrained/mhfd/cosine.h"

static double probability(double logit)
{
    return 1 / (1 + exp(-logit));
}

static double classification(fusion *f, const passage_example *batch)
{
    double loss = 0;
    for (size_t text = 0; text < f->n; text++) {
        double weight = batch[text].weight / (double)f->n, logit = f->logits[text];
        double wrongness = batch[text].machine ? -logit : logit;
        loss += weight * (fmax(wrongness, 0) + log1p(exp(-fabs(wrongness))));
        f->d_logits[text] += (float)(weight * (probability(logit) - batch[text].machine));
    }
    return loss;
}

static float *mean_state(float *array, const fusion *f, size_t text)
{
    return features_in(array, f, &f->head->groups[0], text) + SEMANTIC_MEAN;
}

/* Eq. 2 for one text, over each other of its class as the positive, and all others as k. */
static double contrast_with_others(fusion *f, const passage_example *batch, size_t text,
                                   double weight, double temperature)
{
    size_t width = f->head->encoder_width;
    const float *own = mean_state(f->inputs, f, text);
    float *logits = f->scratch;
    double total = 0, positives = 0, n_positives = 0;
    for (size_t k = 0; k < f->n; k++) {
        /* Less 1, so that no exponential overflows. */
        logits[k] = (float)((cosine(own, mean_state(f->inputs, f, k), width) - 1) / temperature);
        bool is_positive = k != text && batch[k].machine == batch[text].machine;
        total += k != text ? expf(logits[k]) : 0;
        positives += is_positive ? logits[k] : 0;
        n_positives += is_positive;
    }
    if (n_positives == 0)
        return 0;
    for (size_t k = 0; k < f->n; k++) {
        double d =
            expf(logits[k]) / total - (batch[k].machine == batch[text].machine) / n_positives;
        if (k != text)
            cosine_back(mean_state(f->d_inputs, f, text), mean_state(f->d_inputs, f, k),
                        weight * d / temperature, own, mean_state(f->inputs, f, k), width);
    }
    return weight * (log(total) - positives / n_positives);
}

/* Each group's F, put through Eq. 12's norm and the classifier alone, should give the probability
 * that they give together. */
static double consistency(fusion *f, double weight)
{
    double loss = 0;
    size_t n_rows = f->head->n_groups * f->n;
    weight /= (double)n_rows;
    for (size_t row = f->n; row < f->n + n_rows; row++) {
        double alone = probability(f->logits[row]), fused = probability(f->logits[row % f->n]);
        loss += weight * (alone - fused) * (alone - fused);
        f->d_logits[row] += (float)(2 * weight * (alone - fused) * alone * (1 - alone));
        f->d_logits[row % f->n] -= (float)(2 * weight * (alone - fused) * fused * (1 - fused));
    }
    return loss;
}

/* Two groups' F should be at right angles. */
static double diversity(fusion *f, double weight)
{
    double loss = 0;
    size_t n_groups = f->head->n_groups;
    weight /= (double)(f->n * n_groups * (n_groups - 1)) / 2;
    for (size_t text = 0; text < f->n; text++) {
        for (size_t g = 0; g < n_groups; g++) {
            for (size_t other = 0; other < g; other++) {
                const float *a = vector_in(f->vectors, f, g, text);
                const float *b = vector_in(f->vectors, f, other, text);
                double c = cosine(a, b, FUSION_WIDTH);
                loss += weight * c * c;
                cosine_back(vector_in(f->d_vectors, f, g, text),
                            vector_in(f->d_vectors, f, other, text), 2 * weight * c, a, b,
                            FUSION_WIDTH);
            }
        }
    }
    return loss;
}

batch_loss find_loss(fusion *f, const passage_example *batch, const loss_weights *weights)
{
    double own = classification(f, batch), loss = own;
    for (size_t text = 0; f->head->encoder_width && weights->contrastive > 0 && text < f->n; text++)
        loss += contrast_with_others(f, batch, text, weights->contrastive / (double)f->n,
                                     weights->temperature);
    if (f->head->n_groups > 1)
        loss += consistency(f, weights->consistency) + diversity(f, weights->diversity);
    return (batch_loss){loss, own};
}
