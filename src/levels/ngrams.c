#include "levels/ngrams.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

/* Repeats are found by the top bits of the hash. A new feature is mistaken for one about once in
 * a hundred times, alike in training and scoring. */
#define IDENTITY_BITS 14

/* Most weights lie outside the nearest caches, so each is asked for this many tokens early. */
#define LOOK_AHEAD (KERNEL_BLOCK / 2)

typedef struct {
    ngram_features features;
    const int8_t *weights; /* [slot_mask + 1] */
    double unit;           /* What a weight of 1 stands for. */
} ngrams;

static uint32_t identity_of(uint32_t hash)
{
    return hash >> (32 - IDENTITY_BITS);
}

/* Which features have been met. Each template leaves its own stamp, so one clearing serves all. */
typedef uint8_t stamps[1 << IDENTITY_BITS];

/* All ones for a feature's first occurrence, and 0 after that. */
static inline uint32_t mask_if_first(stamps met, uint8_t stamp, uint32_t hash)
{
    uint32_t mask = -(uint32_t)(met[identity_of(hash)] != stamp);
    met[identity_of(hash)] = stamp;
    return mask;
}

size_t ngram_slots(passage *p, const ngram_features *features)
{
    stamps met = {};
    size_t n_distinct = 0;
    templates_hash(p, &features->templates, features->kernels);
    for (size_t t = 0; t < features->templates.n; t++) {
        for (uint32_t *hash = p->hashes[t]; hash < p->hashes[t] + p->n; hash++) {
            uint32_t mask = mask_if_first(met, (uint8_t)(t + 1), *hash);
            *hash = (*hash & features->slot_mask) | ~mask;
            n_distinct += mask & 1;
        }
    }
    return n_distinct;
}

typedef struct {
    int32_t sum; /* At most 2^7 * MAX_TEMPLATES * PASSAGE_CAPACITY. */
    uint32_t n_distinct;
} tally;

/* The hot loop: the slots of ngram_slots, summed as they are found. */
static tally add_weights(const ngrams *level, const passage *p)
{
    const int8_t *weights = level->weights;
    const uint32_t slot_mask = level->features.slot_mask;
    const size_t n = p->n;
    stamps met = {};
    tally total = {0, 0};
    for (size_t t = 0; t < level->features.templates.n; t++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < n; i++) {
            uint32_t hash = p->hashes[t][i], mask = mask_if_first(met, (uint8_t)(t + 1), hash);
            __builtin_prefetch(weights + (p->hashes[t][i + LOOK_AHEAD] & slot_mask));
            total.sum += weights[hash & slot_mask] & (int32_t)mask;
            total.n_distinct -= mask;
        }
    }
    return total;
}

/* The same tally for one template, while sharing each feature's weight equally among its
 * occurrences and the tokens that each reads. shares: [-STREAM_MARGIN to n + STREAM_MARGIN) */
static void share_weights(double *shares, tally *total, const ngrams *level,
                          const feature_template *feature, const uint32_t *hashes, size_t n)
{
    /* Going backward leaves each feature's first place, so the table needs no clearing. */
    uint16_t first_place[1 << IDENTITY_BITS];
    int32_t firsts[PASSAGE_CAPACITY], occurrences[PASSAGE_CAPACITY], weights[PASSAGE_CAPACITY];
    for (size_t i = n; i-- > 0;) {
        first_place[identity_of(hashes[i])] = (uint16_t)i;
        weights[i] = (int32_t)level->weights[hashes[i] & level->features.slot_mask];
        occurrences[i] = 0;
    }
    for (size_t i = 0; i < n; i++) {
        firsts[i] = first_place[identity_of(hashes[i])];
        occurrences[firsts[i]]++;
    }
    double amounts[PASSAGE_CAPACITY], n_parts = (double)feature->n_parts;
    for (size_t i = 0; i < n; i++) {
        int32_t is_first = occurrences[i] != 0;
        total->sum += weights[i] & -is_first;
        total->n_distinct += (uint32_t)is_first;
        amounts[i] = weights[i] / (n_parts * (occurrences[i] + 1 - is_first));
    }
    for (size_t i = 0; i < n; i++)
        amounts[i] = amounts[firsts[i]];
    for (size_t part = 0; part < feature->n_parts; part++) {
        double *shifted = shares + feature->offsets[part];
        for (size_t i = 0; i < n; i++)
            shifted[i] += amounts[i];
    }
}

static double scale_of(const ngrams *level, tally total)
{
    return level->unit / sqrt(total.n_distinct);
}

static tally lay_on_tokens(double *evidence, const ngrams *level, const passage *p)
{
    double room[STREAM_MARGIN + PASSAGE_CAPACITY + STREAM_MARGIN] = {};
    double *shares = room + STREAM_MARGIN;
    tally total = {0, 0};
    for (size_t t = 0; t < level->features.templates.n; t++)
        share_weights(shares, &total, level, &level->features.templates.at[t], p->hashes[t], p->n);
    /* What fell on the margins goes to the tokens beside them. */
    for (size_t i = 0; i < STREAM_MARGIN; i++) {
        shares[0] += room[i];
        shares[p->n - 1] += shares[p->n + i];
    }
    double scale = scale_of(level, total);
    for (size_t i = 0; i < p->n; i++)
        evidence[i] = scale * shares[i];
    return total;
}

static double score(const void *state, double *evidence, passage *p)
{
    const ngrams *level = state;
    templates_hash(p, &level->features.templates, level->features.kernels);
    tally total = evidence ? lay_on_tokens(evidence, level, p) : add_weights(level, p);
    return scale_of(level, total) * total.sum;
}

static hld_status open_ngrams(void *state, const model_file *file, const char *part,
                              const kernel_set *kernels, hld_error *err)
{
    ngrams *level = state;
    const void *weights;
    const double *unit;
    TRY(templates_open(&level->features.templates, file, part, "templates", N_STREAMS, err));
    TRY(model_file_table(&weights, &level->features.slot_mask, file, part, "weights", SECTION_I8, 1,
                         err));
    TRY(model_file_numbers(&unit, file, part, "unit", 1, err));
    level->features.kernels = kernels;
    level->weights = weights;
    level->unit = *unit;
    return HLD_OK;
}

const level_kind ngram_level = {
    .name = "ngrams", .state_size = sizeof(ngrams), .open = open_ngrams, .score = score};
