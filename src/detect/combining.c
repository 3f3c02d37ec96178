#include "detect/combining.h"

#include <string.h>

/* What the slope leaves over belongs to no token more than another. row: [n_tokens] */
static void scale_evidence(double *row, size_t n_tokens, double slope, double feature, double part)
{
    double rest = part - slope * feature;
    for (size_t i = 0; i < n_tokens; i++)
        row[i] = slope * row[i] + rest / (double)n_tokens;
}

static void apply_combiner(double *parts, double *evidence, const hld_model *model,
                           const double *features, size_t n_tokens, size_t stride)
{
    model->combiner->combine(model->combiner_state, parts, features);
    for (size_t level = 0; evidence && level < model->n_levels; level++)
        scale_evidence(evidence + level * stride, n_tokens,
                       model->combiner->slope(model->combiner_state, level), features[level],
                       parts[level]);
}

/* A level that was not run has no part. parts: [n_levels] zeroed */
static void apply_quick_line(double *parts, double *evidence, const hld_model *model,
                             const double *features, size_t n_tokens, size_t stride)
{
    const cascade *c = &model->cascade;
    for (size_t level = 0; level < MIN(c->n_levels, model->n_levels); level++) {
        parts[level] = c->weights[level] * features[level] + c->offsets[level];
        if (evidence)
            scale_evidence(evidence + level * stride, n_tokens, c->weights[level], features[level],
                           parts[level]);
    }
}

void measure_passage(double *features, double *evidence, const hld_model *model, passage *p,
                     size_t stride)
{
    for (size_t level = 0; level < model->n_levels; level++) {
        double *row = evidence ? evidence + level * stride : nullptr;
        features[level] = model->levels[level].kind->score(model->levels[level].state, row, p);
    }
    p->quick_score = quick_score(&model->cascade, features);
    if (!model->cascading)
        return;
    double parts[MAX_LEVELS] = {};
    if (p->skimmed)
        apply_quick_line(parts, evidence, model, features, p->n, stride);
    else
        apply_combiner(parts, evidence, model, features, p->n, stride);
    memcpy(features, parts, model->n_levels * sizeof *parts);
}

double combine_levels(double *parts, double *evidence, const hld_model *model,
                      const double *features, size_t n_tokens, size_t stride)
{
    if (model->cascading)
        memcpy(parts, features, model->n_levels * sizeof *parts);
    else
        apply_combiner(parts, evidence, model, features, n_tokens, stride);
    double score = 0;
    for (size_t level = 0; level < model->n_levels; level++)
        score += parts[level];
    return score;
}

double score_passage(double *parts, double *evidence, const hld_model *model, passage *p,
                     size_t stride)
{
    double features[MAX_LEVELS];
    measure_passage(features, evidence, model, p, stride);
    return combine_levels(parts, evidence, model, features, p->n, stride);
}
