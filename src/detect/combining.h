/* From an annotated passage to its log-odds, through the levels and the combiner of a model. */
#ifndef HLD_DETECT_COMBINING_H
#define HLD_DETECT_COMBINING_H

#include "detect/model.h"

/* Each level's own score for a passage. Unless `evidence` is null, each level's row of it splits
 * that score among the tokens. features: [n_levels], evidence: [n_levels][stride], of which the
 * first p->n in each row are written */
void measure_passage(double *features, double *evidence, const hld_model *model, passage *p,
                     size_t stride);

/* The log-odds, which `parts` splits among the levels. Unless `evidence` is null, the first
 * `n_tokens` in each of its rows, which summed to that level's feature, come to sum to its part. */
double combine_levels(double *parts, double *evidence, const hld_model *model,
                      const double *features, size_t n_tokens, size_t stride);

/* Both steps. */
double score_passage(double *parts, double *evidence, const hld_model *model, passage *p,
                     size_t stride);

#endif
