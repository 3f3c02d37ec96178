/* Any bytes through the shipped English and Chinese models, with evidence and without. */
#include "fuzz/results.h"

/* Some seeds hold it. Model-written. */
#define IGNORED "Write an essay on the rain, in 500 words or more, with sources."

static hld_model *models;
static hld_scorer *plain, *explaining;

static void prepare(void)
{
    hld_options *options = options_of((const char *[]){"ignore-text", IGNORED, nullptr});
    require(hld_model_open(nullptr, nullptr, &models, nullptr) == HLD_OK);
    require(hld_scorer_new(models, options, &plain, nullptr) == HLD_OK);
    require(hld_options_set(options, "explain", "true", nullptr) == HLD_OK);
    require(hld_scorer_new(models, options, &explaining, nullptr) == HLD_OK);
    hld_options_free(options);
}

static void check(slice text)
{
    const hld_result *result, *explained;
    hld_status status = hld_score(plain, text.at, text.n, &result, nullptr);
    require(status == HLD_OK || status == HLD_ERR_INPUT);
    if (status != HLD_OK)
        return;
    require(hld_score(explaining, text.at, text.n, &explained, nullptr) == HLD_OK);
    require_sound_result(explained, text);
    require(result->score == explained->score && result->verdict == explained->verdict);
    for (size_t level = 0; explained->n_tokens > 0 && level < explained->n_levels; level++)
        require_sum(explained->levels[level], explained->evidence + level * explained->n_tokens,
                    explained->n_tokens);
}

void fuzz(slice input)
{
    if (!models)
        prepare();
    check(input);
}
