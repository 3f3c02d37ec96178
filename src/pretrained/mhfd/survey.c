#include "pretrained/mhfd/survey.h"

#include "base/error.h"
#include "base/random.h"
#include "pretrained/mhfd/shapley.h"

/* Each costs a pass through the encoder. */
#define MOST_SURVEYED 192

/* The deviation of cosines is about a tenth. Its scale is not fitted, since tuning changes it. */
#define CONSISTENCY_SCALE 10

/* Weighted sums by class, for each feature. */
typedef struct {
    double totals[2];
    double *sums, *squares; /* [2][n_features] */
    size_t n_features;
} feature_sums;

static void add_to_survey(feature_sums *s, const head_group *group, const float *features,
                          const passage_example *e)
{
    size_t first = e->machine * s->n_features + group->first;
    for (size_t i = 0; i < group->n; i++) {
        s->sums[first + i] += (double)e->weight * features[i];
        s->squares[first + i] += (double)e->weight * features[i] * features[i];
    }
}

static double mean_of(const feature_sums *s, const double *sums, size_t feature)
{
    return (sums[feature] / s->totals[0] + sums[s->n_features + feature] / s->totals[1]) / 2;
}

static double variance_of(const feature_sums *s, size_t feature)
{
    return fmax(mean_of(s, s->squares, feature) - pow(mean_of(s, s->sums, feature), 2), 0);
}

/* As many of each class as can be had, up to half of the most. sample: [MOST_SURVEYED] */
static size_t draw_sample(passage_example *sample, const passage_set *examples)
{
    size_t n = 0;
    uint64_t random = 0;
    for (size_t machine = 0; machine < 2; machine++) {
        size_t n_seen = 0;
        for (size_t i = 0; i < examples->list.n; i++) {
            if (examples->list.at[i].machine != machine)
                continue;
            size_t place = n_seen < MOST_SURVEYED / 2 ? n_seen : random_below(&random, n_seen + 1);
            n_seen++;
            if (place < MOST_SURVEYED / 2)
                sample[n + place] = examples->list.at[i];
        }
        n += MIN(n_seen, MOST_SURVEYED / 2);
    }
    return n;
}

/* With `as_measured`, the features that need no encoder are taken before they are standardised. */
static hld_status take_survey(feature_sums *s, learner *l, job *j, const passage_set *examples,
                              bool as_measured, hld_error *err)
{
    const head *h = &l->head;
    passage_example sample[MOST_SURVEYED];
    size_t n = draw_sample(sample, examples), batch = (size_t)j->options->batch;
    *s = (feature_sums){.n_features = h->n_features};
    s->sums = calloc(4 * h->n_features, sizeof *s->sums);
    if (!s->sums)
        return fail_memory(err);
    s->squares = s->sums + 2 * h->n_features;
    for (size_t i = 0; i < n; i++) {
        const passage_example *e = &sample[i];
        if (i % batch == 0) {
            TRY(job_progress(j, (hld_progress){"surveying", i, n, 0}, err));
            TRY(learner_forward(l, e, MIN(batch, n - i), (dropout){}, err));
        }
        s->totals[e->machine] += e->weight;
        for (const head_group *group = h->groups; group < h->groups + h->n_groups; group++)
            add_to_survey(s, group,
                          as_measured && group->id != GROUP_SEMANTIC
                              ? e->features + place_in_example(h, group->first)
                              : features_in(l->fusion.inputs, &l->fusion, group, i % batch),
                          e);
    }
    return HLD_OK;
}

/* A group starts with measures of different things, and goes on with many of one kind. Those share
 * half of their variance, so that one that hardly varied is not magnified. */
static void scale_group(head *h, const head_group *group, const feature_sums *s)
{
    const size_t n_apart[N_GROUPS] = {SEMANTIC_MEAN, SYNTACTIC_RELATIONS, N_STATISTICAL};
    size_t first_alike = group->first + n_apart[group->id], end = group->first + group->n;
    double usual = 0;
    for (size_t i = first_alike; i < end; i++)
        usual += variance_of(s, i) / (double)(end - first_alike);
    for (size_t i = group->first; i < end; i++) {
        double variance = variance_of(s, i) + (i < first_alike ? 0 : usual);
        h->centres[i] = (float)mean_of(s, s->sums, i);
        h->scales[i] = variance > 1e-12 ? (float)(1 / sqrt(variance)) : 0;
    }
}

hld_status fit_scales(learner *l, job *j, const passage_set *examples, bool with_consistency,
                      hld_error *err)
{
    head *h = &l->head;
    feature_sums s;
    hld_status status = take_survey(&s, l, j, examples, true, err);
    for (size_t g = 0; status == HLD_OK && g < h->n_groups; g++)
        scale_group(h, &h->groups[g], &s);
    if (h->encoder_width) {
        h->centres[SEMANTIC_CONSISTENCY] = 0;
        h->scales[SEMANTIC_CONSISTENCY] = with_consistency ? CONSISTENCY_SCALE : 0;
    }
    free(s.sums);
    return status;
}

hld_status fit_references(double *base, learner *l, job *j, const passage_set *examples,
                          hld_error *err)
{
    head *h = &l->head;
    feature_sums s;
    group_shares shares = {};
    hld_status status = take_survey(&s, l, j, examples, false, err);
    for (size_t i = 0; status == HLD_OK && i < h->n_features; i++)
        h->references[i] = (float)mean_of(&s, s.sums, i);
    free(s.sums);
    if (status == HLD_OK)
        status = share_among_groups(&shares, nullptr, l->cpu, &l->fusion, h, h->references, err);
    *base = shares.base;
    return status;
}
