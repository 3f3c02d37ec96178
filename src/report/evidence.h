/* A result's evidence as people read it: a shade for each token, and the weightiest phrases. */
#ifndef HLD_REPORT_EVIDENCE_H
#define HLD_REPORT_EVIDENCE_H

#include "base/array.h"
#include "hld.h"

/* Level SIZE_MAX stands for the sum of all. */
#define ALL_LEVELS SIZE_MAX

#define N_SHADES 3

typedef struct {
    const hld_result *result;
    double typical_sum, typical_level;
} shader;

/* Shades are relative to the text's typical evidence, which shrinks as a text grows. The levels
 * share one scale, so that a weak one looks pale. */
shader shader_for(const hld_result *r);

/* From -N_SHADES, toward a person, to N_SHADES, toward a machine. Also gives that of each level.
 * of_each: [n_levels] */
int shade_of(int *of_each, const shader *s, size_t level, size_t token);

/* Finds at most `wanted` different phrases that lean in `direction` (1 or -1), weightiest first,
 * and returns their number. phrases: [wanted] */
size_t find_phrases(slice *phrases, size_t wanted, slice text, const hld_result *r, size_t level,
                    double direction);

/* The first words of a span; `*cut` says whether more follow. */
slice opening_words(bool *cut, slice text, size_t start, size_t end);

#endif
