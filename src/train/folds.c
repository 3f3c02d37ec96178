#include "train/folds.h"

#include "base/error.h"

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
static double deal(uint8_t *folds, unit *units, size_t n)
{
    double held[N_FOLDS][2] = {0}, most = 0;
    qsort(units, n, sizeof *units, by_falling_size);
    for (const unit *u = units; u < units + n; u++) {
        uint8_t best = 0;
        for (uint8_t fold = 1; fold < N_FOLDS; fold++)
            if ((held[fold][0] - held[best][0]) * u->shares[0] <
                (held[best][1] - held[fold][1]) * u->shares[1])
                best = fold;
        folds[u->number] = best;
        held[best][0] += u->shares[0];
        held[best][1] += u->shares[1];
        most = MAX(most, MAX(held[best][0], held[best][1]));
    }
    return most;
}

/* `*fair` says whether every fit is left at least half of each class. */
static hld_status fold_by(bool *fair, example_set *set, bool by_source, hld_error *err)
{
    size_t n = set->texts.n;
    string_set keys = {0};
    unit *units = calloc(n, sizeof *units);
    uint32_t *numbers = malloc(n * sizeof *numbers);
    uint8_t *folds = calloc(n, 1);
    bool ok = units && numbers && folds;
    for (size_t i = 0; ok && i < n; i++) {
        const training_text *text = &set->texts.at[i];
        uint64_t key = by_source ? text->source : text->group;
        if ((ok = string_set_add(&keys, (slice){(char *)&key, sizeof key}, &numbers[i]))) {
            unit *u = &units[numbers[i]];
            u->key = key;
            u->number = numbers[i];
            u->shares[text->machine] += 1 / (double)set->n_in_class[text->machine];
        }
    }
    if (ok) {
        *fair = deal(folds, units, string_set_count(&keys)) <= 0.5;
        for (size_t i = 0; i < n; i++)
            set->texts.at[i].fold = folds[numbers[i]];
    }
    string_set_free(&keys);
    free(units);
    free(numbers);
    free(folds);
    return ok ? HLD_OK : fail_memory(err);
}

/* Gives all of a group the source of its first text, so that folds by source keep it whole. */
static hld_status settle_sources(example_set *set, hld_error *err)
{
    string_set groups = {0};
    uint64_t *sources = calloc(set->texts.n, sizeof *sources);
    bool ok = sources != NULL;
    for (training_text *text = set->texts.at; ok && text < set->texts.at + set->texts.n; text++) {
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

static hld_status check_size(const example_set *set, hld_error *err)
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

hld_status make_folds(bool *by_source, example_set *set, hld_error *err)
{
    bool fair = false;
    TRY(check_size(set, err));
    TRY(settle_sources(set, err));
    TRY(fold_by(by_source, set, true, err));
    if (*by_source)
        return HLD_OK;
    TRY(fold_by(&fair, set, false, err));
    if (!fair)
        return fail(err, HLD_ERR_INPUT,
                    "too few groups: one value of the field \"group\" has over half of a class, so "
                    "it cannot be held out; give related texts a group and the rest none");
    return HLD_OK;
}
