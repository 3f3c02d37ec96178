#include "pretrained/boosting/tables.h"

#include "base/error.h"
#include "base/random.h"

typedef struct {
    uint64_t key; /* Its group, scrambled one to one. */
    size_t row;
} member;

static int by_key(const void *a, const void *b)
{
    const member *x = a, *y = b;
    return (x->key > y->key) - (x->key < y->key);
}

/* The fold with least of the group's classes, which it then joins. */
static uint8_t join_fold(size_t held[N_TREE_FOLDS][2], const size_t counts[2])
{
    uint8_t best = 0;
    for (uint8_t fold = 1; fold < N_TREE_FOLDS; fold++)
        if (held[fold][0] * counts[0] + held[fold][1] * counts[1] <
            held[best][0] * counts[0] + held[best][1] * counts[1])
            best = fold;
    held[best][0] += counts[0];
    held[best][1] += counts[1];
    return best;
}

hld_status deal_folds(uint8_t *folds, const tree_training *t, hld_error *err)
{
    member *members = calloc(t->n_rows + 1, sizeof *members);
    if (!members)
        return fail_memory(err);
    for (size_t row = 0; row < t->n_rows; row++) {
        uint64_t state = t->groups[row] ^ t->seed;
        members[row] = (member){random_next(&state), row};
    }
    qsort(members, t->n_rows, sizeof *members, by_key);
    size_t held[N_TREE_FOLDS][2] = {{0}};
    for (size_t start = 0, end = 0; start < t->n_rows; start = end) {
        size_t counts[2] = {0, 0};
        for (; end < t->n_rows && members[end].key == members[start].key; end++)
            if (members[end].row < t->n_fitted)
                counts[t->rows[members[end].row].machine]++;
        uint8_t fold = counts[0] + counts[1] > 0 ? join_fold(held, counts)
                                                 : (uint8_t)(members[start].key % N_TREE_FOLDS);
        for (size_t i = start; i < end; i++)
            folds[members[i].row] = fold;
    }
    free(members);
    for (size_t fold = 0; fold < N_TREE_FOLDS; fold++)
        if (held[fold][0] == 0 || held[fold][1] == 0)
            return fail(err, HLD_ERR_INPUT,
                        "too few groups: the trees need %d sets of texts that have both classes "
                        "and share no group; add texts, or give only related ones a \"group\"",
                        N_TREE_FOLDS);
    return HLD_OK;
}

static void balance(feature_table *table)
{
    double totals[2] = {0, 0};
    size_t n = table->labels.n;
    for (size_t i = 0; i < n; i++)
        totals[table->labels.at[i] > 0] += table->weights.at[i];
    for (size_t i = 0; i < n; i++)
        if (table->weights.at[i] > 0)
            table->weights.at[i] *= (float)((double)n / 2 / totals[table->labels.at[i] > 0]);
}

static bool add_row(feature_table *table, const level_scores *row, bool fitted)
{
    for (size_t level = 0; level < table->n_levels; level++)
        if (!array_push(&table->features, (float)row->scores[level]))
            return false;
    return array_push(&table->labels, fitted && row->machine ? 1.0f : 0.0f) &&
           array_push(&table->weights, fitted ? (float)row->weight : 1.0f);
}

bool table_fill(feature_table *out, const tree_training *t, const uint8_t *folds, row_choice choice)
{
    size_t counts[2] = {0, 0}, credit[2] = {0, 0};
    for (size_t row = 0; row < choice.end; row++)
        counts[row < t->n_fitted && t->rows[row].machine] += choice.folds >> folds[row] & 1;
    out->n_levels = t->n_levels;
    for (size_t row = 0; row < choice.end; row++) {
        bool machine = row < t->n_fitted && t->rows[row].machine;
        if (!(choice.folds >> folds[row] & 1))
            continue;
        credit[machine] += choice.most ? choice.most : counts[machine];
        if (credit[machine] < counts[machine])
            continue;
        credit[machine] -= counts[machine];
        if (!add_row(out, &t->rows[row], row < t->n_fitted))
            return false;
    }
    balance(out);
    return true;
}

void table_free(feature_table *table)
{
    free(table->features.at);
    free(table->labels.at);
    free(table->weights.at);
    *table = (feature_table){};
}
