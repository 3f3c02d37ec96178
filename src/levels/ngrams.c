#include "levels/ngrams.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    ngram_features features;
    const int8_t *weights; /* [slot_mask + 1] */
    double unit;           /* What a weight of 1 stands for. */
} ngrams;

size_t ngram_slots(uint32_t *slots, passage *p, const ngram_features *features)
{
    static const int8_t no_weights[1];
    size_t n_distinct = 0;
    templates_hash(p, &features->templates, features->kernels);
    for (size_t t = 0; t < features->templates.n; t++) {
        feature_row row;
        features->kernels->look_up(&row, &p->met, no_weights, p->hashes[t], 0, p->n);
        for (size_t i = 0; i < p->n; i++) {
            slots[n_distinct] = p->hashes[t][i] & features->slot_mask;
            n_distinct += row.earlier[i] == i;
        }
    }
    return n_distinct;
}

static const kept_weights *find_weights(const ngrams *level, passage *p)
{
    for (size_t i = 0; i < MIN(p->n_kept, MAX_KEPT); i++)
        if (p->kept[i].level == level)
            return &p->kept[i];
    const ngram_features *features = &level->features;
    kept_weights *found = &p->kept[p->n_kept++ % MAX_KEPT];
    found->level = level;
    found->total = (weight_total){};
    templates_hash(p, &features->templates, features->kernels);
    for (size_t t = 0; t < features->templates.n; t++) {
        weight_total row = features->kernels->look_up(&found->rows[t], &p->met, level->weights,
                                                      p->hashes[t], features->slot_mask, p->n);
        found->total.sum += row.sum;
        found->total.n_distinct += row.n_distinct;
    }
    return found;
}

/* Each feature's weight is shared equally among its occurrences and the tokens that each reads. */
static void lay_on_tokens(double *evidence, const ngram_features *features, const feature_row *rows,
                          double scale, size_t n)
{
    double room[STREAM_MARGIN + PASSAGE_CAPACITY + STREAM_MARGIN];
    double *shares = room + STREAM_MARGIN;
    memset(room, 0, (STREAM_MARGIN + n + STREAM_MARGIN) * sizeof *room);
    for (size_t t = 0; t < features->templates.n; t++) {
        const feature_template *feature = &features->templates.at[t];
        features->kernels->share_weights(shares, &rows[t], feature->offsets, feature->n_parts, n);
    }
    /* What fell on the margins goes to the tokens beside them. */
    for (size_t i = 0; i < STREAM_MARGIN; i++) {
        shares[0] += room[i];
        shares[n - 1] += shares[n + i];
    }
    for (size_t i = 0; i < n; i++)
        evidence[i] = scale * shares[i];
}

static double score(const void *state, double *evidence, passage *p)
{
    const ngrams *level = state;
    const kept_weights *found = find_weights(level, p);
    double scale = level->unit / sqrt(found->total.n_distinct);
    if (evidence)
        lay_on_tokens(evidence, &level->features, found->rows, scale, p->n);
    return scale * found->total.sum;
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
