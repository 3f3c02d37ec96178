#include "train/folds.h"

#include "base/error.h"
#include "base/random.h"

/* Texts that stay together. */
typedef struct {
    uint64_t key;
    uint32_t number;
    double shares[2]; /* Of each class's texts. */
} unit;

static int by_falling_size(const void *a, const void *b)
{
    const unit *x = a, *y = b;
    double difference = y->shares[0] + y->shares[1] - x->shares[0] - x->shares[1];
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : (x->key > y->key) - (x->key < y->key);
}

/* Gives each unit, largest first, to the fold that has least of its classes. Returns the
 * greatest share of a class that any fold has. folds: [n] by unit number */
static double deal(uint8_t *folds, unit *units, size_t n, size_t n_folds)
{
    double held[N_FOLDS][2] = {}, most = 0;
    qsort(units, n, sizeof *units, by_falling_size);
    for (const unit *u = units; u < units + n; u++) {
        size_t best = 0;
        for (size_t fold = 1; fold < n_folds; fold++)
            if ((held[fold][0] - held[best][0]) * u->shares[0] <
                (held[best][1] - held[fold][1]) * u->shares[1])
                best = fold;
        folds[u->number] = (uint8_t)best;
        held[best][0] += u->shares[0];
        held[best][1] += u->shares[1];
        most = MAX(most, MAX(held[best][0], held[best][1]));
    }
    return most;
}

typedef struct {
    size_t n_folds;
    bool by_source;
    uint64_t shuffle;  /* Unless 0, orders the units of one size at random. */
    double fair_share; /* The most of a class that one fold may have. */
} dealing;

static hld_status fold_by(bool *fair, text_set *set, dealing how, hld_error *err)
{
    size_t n = set->n;
    string_set keys = {};
    unit *units = calloc(n, sizeof *units);
    uint32_t *numbers = malloc(n * sizeof *numbers);
    uint8_t *folds = calloc(n, 1);
    bool ok = units && numbers && folds;
    for (size_t i = 0; ok && i < n; i++) {
        const training_text *text = &set->at[i];
        uint64_t key = how.by_source ? text->source : text->group;
        if ((ok = string_set_add(&keys, (slice){(char *)&key, sizeof key}, &numbers[i]))) {
            unit *u = &units[numbers[i]];
            uint64_t random = key + how.shuffle;
            u->key = how.shuffle ? random_next(&random) : key;
            u->number = numbers[i];
            u->shares[text->machine] += 1 / (double)set->n_in_class[text->machine];
        }
    }
    if (ok) {
        size_t n_units = MIN(string_set_count(&keys), n); /* The bound is for the analyser. */
        *fair = deal(folds, units, n_units, how.n_folds) <= how.fair_share;
        for (size_t i = 0; i < n; i++)
            set->at[i].fold = folds[numbers[i]];
    }
    string_set_free(&keys);
    free(units);
    free(numbers);
    free(folds);
    return ok ? HLD_OK : fail_memory(err);
}

/* Gives all of a group the source of its first text, so that folds by source keep it whole. */
static hld_status settle_sources(text_set *set, hld_error *err)
{
    string_set groups = {};
    uint64_t *sources = calloc(set->n, sizeof *sources);
    bool ok = sources != nullptr;
    for (training_text *text = set->at; ok && text < set->at + set->n; text++) {
        uint32_t number = 0;
        size_t n_before = string_set_count(&groups);
        ok = string_set_add(&groups, (slice){(char *)&text->group, sizeof text->group}, &number);
        if (number == n_before)
            sources[number] = text->source;
        text->source = sources[number];
    }
    string_set_free(&groups);
    free(sources);
    return ok ? HLD_OK : fail_memory(err);
}

hld_status check_classes(const text_set *set, hld_error *err)
{
    size_t humans = set->n_in_class[0], machines = set->n_in_class[1];
    if ((humans == 0) != (machines == 0))
        return fail(err, HLD_ERR_INPUT,
                    "only one class: all %zu distinct texts are labelled %s; training needs %s "
                    "ones too",
                    humans + machines, humans ? "human" : "machine", humans ? "machine" : "human");
    if (MIN(humans, machines) < MIN_TEXTS_PER_CLASS)
        return fail(err, HLD_ERR_INPUT,
                    "too few texts: %zu human and %zu machine, without repeats; training needs at "
                    "least %d of each",
                    humans, machines, MIN_TEXTS_PER_CLASS);
    return HLD_OK;
}

static hld_status fold_by_group(text_set *set, dealing how, hld_error *err)
{
    bool fair = false;
    TRY(fold_by(&fair, set, how, err));
    if (!fair)
        return fail(err, HLD_ERR_INPUT,
                    "too few groups: one value of the field \"group\" has over half of a class, so "
                    "it cannot be held out; give related texts a group and the rest none");
    return HLD_OK;
}

hld_status make_folds(bool *by_source, text_set *set, hld_error *err)
{
    TRY(check_classes(set, err));
    TRY(settle_sources(set, err));
    TRY(fold_by(by_source, set, (dealing){N_FOLDS, true, 0, 0.5}, err));
    return *by_source ? HLD_OK : fold_by_group(set, (dealing){N_FOLDS, false, 0, 0.5}, err);
}

hld_status make_halves(text_set *set, uint64_t seed, hld_error *err)
{
    TRY(check_classes(set, err));
    return fold_by_group(set, (dealing){2, false, seed + 1, 0.75}, err);
}

hld_status hold_out_a_fifth(text_set *set, uint64_t seed, hld_error *err)
{
    constexpr size_t n_folds = 5;
    size_t counts[n_folds][2] = {}, best = 0;
    TRY(check_classes(set, err));
    TRY(fold_by_group(set, (dealing){n_folds, false, seed + 1, 0.5}, err));
    for (const training_text *text = set->at; text < set->at + set->n; text++)
        counts[text->fold][text->machine]++;
    /* With few groups, a fold may lack a class. */
    while (best < n_folds && MIN(counts[best][0], counts[best][1]) == 0)
        best++;
    if (best == n_folds)
        return fail(err, HLD_ERR_INPUT,
                    "too few groups to hold out texts of both classes; give related texts a group "
                    "and the rest none");
    for (training_text *text = set->at; text < set->at + set->n; text++)
        text->fold = text->fold == best ? FOLD_HELD_OUT : FOLD_FITTED;
    return HLD_OK;
}
