#include "pretrained/mhfd/semantic.h"

#include "pretrained/mhfd/cosine.h"

/* Eq. 3's variance enters as its root, whose slope this bounds. */
#define LEAST_VARIANCE 1e-6

void adapt(device *d, float *out, float *trace, const head *h, const float *states, size_t n_rows)
{
    size_t n_inner = n_rows * h->adapter_width, n = n_rows * h->encoder_width;
    if (n_inner == 0) {
        d->kind->copy(d, out, states, n);
        return;
    }
    linear_forward(d, trace, &h->adapter_down, states, n_rows);
    d->kind->activate(d, trace + n_inner, trace, n_inner, GELU);
    linear_forward(d, out, &h->adapter_up, trace + n_inner, n_rows);
    d->kind->add(d, out, states, out, n, (dropout){});
}

void adapt_back(device *d, float *dy, float *trace, const head *h, const float *states,
                size_t n_rows)
{
    size_t n_inner = n_rows * h->adapter_width;
    if (n_inner == 0)
        return;
    float *active = trace + n_inner, *d_inner = active;
    linear_learn(d, &h->adapter_up, h->n_parameters, dy, active, n_rows);
    linear_back(d, d_inner, false, &h->adapter_up, dy, n_rows);
    d->kind->activate_back(d, d_inner, trace, n_inner);
    linear_learn(d, &h->adapter_down, h->n_parameters, d_inner, states, n_rows);
    linear_back(d, dy, true, &h->adapter_down, d_inner, n_rows);
}

size_t number_sentences(uint32_t *out, const passage *p)
{
    uint32_t number = 0;
    for (size_t i = 0; i < p->n; i++)
        out[i] = number += i > 0 && p->tokens[i].flags & TOKEN_STARTS_SENTENCE;
    return number + 1;
}

static float count_subwords(sentence_states s)
{
    float n = 0;
    for (size_t i = 0; i < s.n; i++)
        n += s.counts[i];
    return MAX(n, 1);
}

typedef struct {
    double mean, deviation;
} cosine_spread;

/* Eq. 3 */
static cosine_spread spread_of_cosines(sentence_states s, size_t width)
{
    double n = (double)MAX(s.n - 1, 1), mean = 0, square = 0;
    for (size_t i = 0; i + 1 < s.n; i++) {
        double c = cosine(s.sums + i * width, s.sums + (i + 1) * width, width);
        mean += c / n;
        square += c * c / n;
    }
    return (cosine_spread){mean, sqrt(square - mean * mean + LEAST_VARIANCE)};
}

/* An encoder's states share one long direction, so cosines tell little until they are centred. */
void semantic_features(float *out, sentence_states s, const head *h)
{
    size_t width = h->encoder_width;
    const float *centres = h->centres + SEMANTIC_MEAN, *scales = h->scales + SEMANTIC_MEAN;
    float *mean = memset(out + SEMANTIC_MEAN, 0, width * sizeof *out), total = count_subwords(s);
    for (size_t sentence = 0; sentence < s.n; sentence++) {
        float *state = s.sums + sentence * width, count = s.counts[sentence];
        for (size_t i = 0; count > 0 && i < width; i++) {
            state[i] = (state[i] / count - centres[i]) * scales[i];
            mean[i] += state[i] * (count / total);
        }
    }
    out[SEMANTIC_CONSISTENCY] =
        (float)spread_of_cosines(s, width).deviation * h->scales[SEMANTIC_CONSISTENCY];
}

void semantic_features_back(float *d_sums, const float *dy, sentence_states s, const head *h)
{
    size_t width = h->encoder_width;
    const cosine_spread spread = spread_of_cosines(s, width);
    double d_deviation = dy[SEMANTIC_CONSISTENCY] * h->scales[SEMANTIC_CONSISTENCY];
    for (size_t i = 0; i + 1 < s.n; i++) {
        const float *a = s.sums + i * width, *b = a + width;
        double share = (cosine(a, b, width) - spread.mean) / (spread.deviation * (double)(s.n - 1));
        cosine_back(d_sums + i * width, d_sums + (i + 1) * width, d_deviation * share, a, b, width);
    }
    float total = count_subwords(s);
    for (size_t sentence = 0; sentence < s.n; sentence++, d_sums += width)
        for (size_t i = 0; i < width; i++)
            d_sums[i] = (d_sums[i] / MAX(s.counts[sentence], 1) + dy[SEMANTIC_MEAN + i] / total) *
                        h->scales[SEMANTIC_MEAN + i];
}
