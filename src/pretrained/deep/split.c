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

/* From the last fold, since the first have the largest sources. */
static void hold_out_folds(text_set *set)
{
    bool held[N_FOLDS] = {};
    double counts[N_FOLDS][2] = {}, wanted[2];
    for (const training_text *text = set->at; text < set->at + set->n; text++)
        counts[text->fold][text->machine]++;
    for (size_t class = 0; class < 2; class++)
        wanted[class] = fmax(HELD_OUT_SHARE * (double)set->n_in_class[class], MIN_TEXTS_PER_CLASS);
    for (size_t fold = N_FOLDS; fold-- > 0;) {
        for (size_t class = 0; class < 2; class++)
            held[fold] |= wanted[class] > 0 && counts[fold][class] > 0;
        for (size_t class = 0; held[fold] && class < 2; class++)
            wanted[class] -= counts[fold][class];
    }
    for (training_text *text = set->at; text < set->at + set->n; text++)
        text->fold = held[text->fold] ? FOLD_HELD_OUT : FOLD_FITTED;
}

/* The groups of those sources are numbered first. False when out of memory. */
static bool hold_out_sources(text_set *set, const char *sources)
{
    string_set groups = {};
    uint32_t number = 0;
    bool ok = true;
    for (training_text *text = set->at; ok && text < set->at + set->n; text++)
        if (is_named(text->source, sources))
            ok =
                string_set_add(&groups, (slice){(char *)&text->group, sizeof text->group}, &number);
    size_t n_held = string_set_count(&groups);
    for (training_text *text = set->at; ok && text < set->at + set->n; text++) {
        ok = string_set_add(&groups, (slice){(char *)&text->group, sizeof text->group}, &number);
        text->fold = number < n_held ? FOLD_HELD_OUT : FOLD_FITTED;
    }
    string_set_free(&groups);
    return ok;
}

hld_status split_for_encoder(text_set *set, const char *sources, hld_error *err)
{
    size_t counts[2] = {};
    if (!sources)
        hold_out_folds(set);
    else if (!hold_out_sources(set, sources))
        return fail_memory(err);
    for (const training_text *text = set->at; text < set->at + set->n; text++)
        counts[text->machine] += text->fold == FOLD_HELD_OUT;
    for (size_t class = 0; class < 2; class++)
        if (MIN(counts[class], set->n_in_class[class] - counts[class]) < MIN_TEXTS_PER_CLASS)
            return fail(
                err, HLD_ERR_INPUT,
                "%zu of the %zu %s texts are held out, and deep needs %d on each side; give "
                "more texts, or name other sources with --hold-out",
                counts[class], set->n_in_class[class], class ? "machine" : "human",
                MIN_TEXTS_PER_CLASS);
    for (training_text *text = set->at; text < set->at + set->n; text++) {
        uint64_t random = text->digest;
        double place = random_fraction(&random) * (double)counts[text->machine];
        if (text->fold == FOLD_HELD_OUT && place >= most_measured[text->machine])
            text->fold = FOLD_SPARE;
    }
    return HLD_OK;
}
