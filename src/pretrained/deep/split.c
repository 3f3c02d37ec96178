#include "pretrained/deep/split.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/random.h"

#define HELD_OUT_SHARE 0.2

/* Human, machine. The first puts ten scores beyond the default rate's threshold. */
static const double most_measured[2] = {10000, 4000};

static uint64_t take_source(slice *name, slice *rest)
{
    *name = slice_trim(slice_take(rest, ','));
    return hash_bytes(name->at, name->n);
}

static bool is_named(uint64_t source, const char *sources)
{
    for (slice name, rest = slice_of(sources); rest.n > 0;)
        if (take_source(&name, &rest) == source)
            return true;
    return false;
}

hld_status check_sources(const text_set *set, const char *sources, hld_error *err)
{
    for (slice name, rest = slice_of(sources ? sources : ""); rest.n > 0;) {
        uint64_t source = take_source(&name, &rest);
        size_t i = 0;
        while (i < set->n && set->at[i].source != source)
            i++;
        if (i == set->n)
            return fail(err, HLD_ERR_ARGUMENT, "--hold-out: no text has the source \"%.*s\"",
                        (int)MIN(name.n, 100), name.at);
    }
    return HLD_OK;
}

/* From the last fold, since the first have the largest sources. held: [N_FOLDS] */
static void choose_folds(bool *held, const text_set *set)
{
    double shares[N_FOLDS][2] = {}, taken[2] = {};
    for (const training_text *text = set->at; text < set->at + set->n; text++)
        shares[text->fold][text->machine] += 1 / (double)set->n_in_class[text->machine];
    for (size_t fold = N_FOLDS; fold-- > 0;) {
        for (size_t class = 0; class < 2; class++)
            held[fold] |= taken[class] < HELD_OUT_SHARE && shares[fold][class] > 0;
        for (size_t class = 0; held[fold] && class < 2; class++)
            taken[class] += shares[fold][class];
    }
}

hld_status split_for_encoder(text_set *set, const char *sources, hld_error *err)
{
    bool held[N_FOLDS] = {};
    size_t counts[2] = {};
    choose_folds(held, set);
    for (training_text *text = set->at; text < set->at + set->n; text++) {
        bool out = sources ? is_named(text->source, sources) : held[text->fold];
        text->fold = out ? FOLD_HELD_OUT : FOLD_FITTED;
        counts[text->machine] += out;
    }
    for (size_t class = 0; class < 2; class++)
        if (counts[class] == 0 || counts[class] == set->n_in_class[class])
            return fail(err, HLD_ERR_INPUT,
                        "the sources held out have %s of the %s texts; name others with --hold-out",
                        counts[class] ? "all" : "none", class ? "machine" : "human");
    for (training_text *text = set->at; text < set->at + set->n; text++) {
        uint64_t random = text->digest;
        double place = random_fraction(&random) * (double)counts[text->machine];
        if (text->fold == FOLD_HELD_OUT && place >= most_measured[text->machine])
            text->fold = FOLD_SPARE;
    }
    return HLD_OK;
}
