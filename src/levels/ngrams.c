#include "levels/ngrams.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

/* Repeats are found by the top bits of the hash. A new feature is mistaken for one under once in
 * a hundred times, alike in training and scoring. */
#define SEEN_BITS 15

typedef struct {
    ngram_features features;
    const int16_t *weights; /* [slot_mask + 1] */
    double unit;            /* What a weight of 1 stands for. */
} ngrams;

static uint32_t identity_of(uint32_t hash)
{
    return hash >> (32 - SEEN_BITS);
}

/* Turns one template's hashes into slots, and returns how many are not REPEAT_SLOT. */
static size_t keep_firsts(uint32_t *hashes, uint32_t slot_mask, size_t n)
{
    uint64_t seen[(1 << SEEN_BITS) / 64] = {0};
    for (size_t i = 0; i < n; i++) {
        uint32_t bit = identity_of(hashes[i]);
        uint32_t is_repeat = (uint32_t)(seen[bit / 64] >> bit % 64) & 1;
        seen[bit / 64] |= (uint64_t)1 << bit % 64;
        hashes[i] &= slot_mask & (is_repeat - 1);
    }
    uint32_t n_distinct = 0;
    for (size_t i = 0; i < n; i++)
        n_distinct += hashes[i] != REPEAT_SLOT;
    return n_distinct;
}

size_t ngram_slots(passage *p, const ngram_features *features)
{
    templates_hash(p, &features->templates, features->kernels);
    size_t n_distinct = 0;
    for (size_t t = 0; t < features->templates.n; t++)
        n_distinct += keep_firsts(p->hashes[t], features->slot_mask, p->n);
    return n_distinct;
}

/* Shares each feature's weight equally among its occurrences, and among the tokens that each reads.
 * shares: [-STREAM_MARGIN to n + STREAM_MARGIN) */
static void share_out(double *shares, const ngrams *level, const feature_template *feature,
                      const uint32_t *hashes, size_t n)
{
    uint16_t first_place[1 << SEEN_BITS], firsts[PASSAGE_CAPACITY];
    double occurrences[PASSAGE_CAPACITY], amounts[PASSAGE_CAPACITY];
    for (size_t i = n; i-- > 0;) {
        first_place[identity_of(hashes[i])] = (uint16_t)i;
        occurrences[i] = 0;
    }
    for (size_t i = 0; i < n; i++) {
        firsts[i] = first_place[identity_of(hashes[i])];
        occurrences[firsts[i]] += (double)feature->n_parts;
    }
    for (size_t i = 0; i < n; i++)
        amounts[i] =
            level->weights[hashes[firsts[i]] & level->features.slot_mask] / occurrences[firsts[i]];
    for (size_t part = 0; part < feature->n_parts; part++) {
        double *shifted = shares + feature->offsets[part];
        for (size_t i = 0; i < n; i++)
            shifted[i] += amounts[i];
    }
}

static void lay_on_tokens(double *evidence, const ngrams *level, passage *p, double scale)
{
    double room[STREAM_MARGIN + PASSAGE_CAPACITY + STREAM_MARGIN] = {0};
    double *shares = room + STREAM_MARGIN;
    const template_set *templates = &level->features.templates;
    templates_hash(p, templates, level->features.kernels);
    for (size_t t = 0; t < templates->n; t++)
        share_out(shares, level, &templates->at[t], p->hashes[t], p->n);
    /* What fell on the margins goes to the tokens beside them. */
    for (size_t i = 0; i < STREAM_MARGIN; i++) {
        shares[0] += room[i];
        shares[p->n - 1] += shares[p->n + i];
    }
    for (size_t i = 0; i < p->n; i++)
        evidence[i] = scale * shares[i];
}

static double score(const void *state, double *evidence, passage *p)
{
    const ngrams *level = state;
    size_t n_distinct = ngram_slots(p, &level->features);
    int32_t sum = 0; /* At most 2^15 * MAX_TEMPLATES * PASSAGE_CAPACITY. */
    for (size_t t = 0; t < level->features.templates.n; t++)
        for (size_t i = 0; i < p->n; i++)
            sum += level->weights[p->hashes[t][i]];
    double scale = level->unit / sqrt((double)MAX(n_distinct, 1));
    if (evidence)
        lay_on_tokens(evidence, level, p, scale);
    return scale * sum;
}

static hld_status open_ngrams(void *state, const model_file *file, const char *part,
                              const kernel_set *kernels, hld_error *err)
{
    ngrams *level = state;
    const void *weights;
    const double *unit;
    TRY(templates_open(&level->features.templates, file, part, "templates", N_STREAMS, err));
    TRY(model_file_table(&weights, &level->features.slot_mask, file, part, "weights", SECTION_I16,
                         1, err));
    TRY(model_file_numbers(&unit, file, part, "unit", 1, err));
    level->features.kernels = kernels;
    level->weights = weights;
    if (level->weights[REPEAT_SLOT] != 0)
        return fail_damaged(err, file, part, "weights");
    level->unit = *unit;
    return HLD_OK;
}

const level_kind ngram_level = {
    .name = "ngrams", .state_size = sizeof(ngrams), .open = open_ngrams, .score = score};
