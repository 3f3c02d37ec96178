/* What every result of hld_score promises, whatever the model and the text. */
#ifndef HLD_TESTS_FUZZ_RESULTS_H
#define HLD_TESTS_FUZZ_RESULTS_H

#include <math.h>

#include "fuzz/fuzz.h"

static inline bool is_boundary(slice text, size_t offset)
{
    return offset == text.n || (offset < text.n && (text.at[offset] & 0xC0) != 0x80);
}

#define require_in_order(text, stretches, count)                                                   \
    for (size_t i = 0; i < (count); i++)                                                           \
    require(is_boundary(text, (stretches)[i].start) && is_boundary(text, (stretches)[i].end) &&    \
            (stretches)[i].start <= (stretches)[i].end &&                                          \
            (i == 0 || (stretches)[i - 1].start <= (stretches)[i].start))

static inline void require_sum(double total, const double *terms, size_t n_terms)
{
    double sum = 0, size = 1;
    for (size_t i = 0; i < n_terms; i++) {
        sum += terms[i];
        size += fabs(terms[i]);
    }
    require(fabs(sum - total) <= 1e-6 * size);
}

static inline void require_sound_result(const hld_result *result, slice text)
{
    require(isfinite(result->score) && result->probability >= 0 && result->probability <= 1);
    require((result->verdict == HLD_CANNOT_ASSESS) == (result->reason != nullptr));
    require(result->machine_fraction >= 0 && result->machine_fraction <= 1);
    require(result->omitted_fraction >= 0 && result->omitted_fraction <= 1);
    require_sum(result->score, result->levels, result->n_levels);
    require_in_order(text, result->spans, result->n_spans);
    require_in_order(text, result->omissions, result->n_omissions);
    require_in_order(text, result->tokens, result->n_tokens);
    require_in_order(text, result->sentences, result->n_sentences);
    require_in_order(text, result->passages, result->n_passages);
}

#endif
