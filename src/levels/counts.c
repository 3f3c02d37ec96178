#include "levels/counts.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"

typedef struct {
    sequence_id sequence;
    size_t order;                /* k */
    double smoothing, n_symbols; /* delta, |V| */
    const count_node *nodes;
} count_tables;

static hld_status open_nodes(count_tables *t, const model_file *file, const char *part,
                             hld_error *err)
{
    section found;
    TRY(model_file_get(&found, file, part, "nodes", SECTION_U32, err));
    size_t n = found.count / COUNT_NODE_WIDTH;
    t->nodes = found.items;
    bool sound = n >= 2 && t->nodes[n - 1].children < n;
    for (size_t i = 1; sound && i < n; i++)
        sound = t->nodes[i].children >= t->nodes[i - 1].children;
    return sound ? HLD_OK : fail_damaged(err, file, part, "nodes");
}

static hld_status open_counts(void *state, const model_file *file, const char *part,
                              const kernel_set *, hld_error *err)
{
    count_tables *t = state;
    const char *name;
    double order;
    TRY(model_file_text(&name, file, part, "sequence", err));
    while (t->sequence < N_SEQUENCES && strcmp(name, sequence_name(t->sequence)) != 0)
        t->sequence++;
    if (t->sequence == N_SEQUENCES)
        return fail_damaged(err, file, part, "sequence");
    TRY(model_file_setting(&order, file, part, "order", 0, MAX_ORDER, err));
    t->order = (size_t)order;
    TRY(model_file_setting(&t->smoothing, file, part, "smoothing", LEAST_SMOOTHING, 1e3, err));
    TRY(model_file_setting(&t->n_symbols, file, part, "symbols", 1, UINT32_MAX, err));
    return open_nodes(t, file, part, err);
}

/* Null where neither class has that n-gram. */
static const count_node *extend(const count_tables *t, const count_node *node, uint32_t symbol)
{
    size_t n = node ? node[1].children - node->children : 0;
    if (n == 0)
        return nullptr;
    const count_node *child = t->nodes + node->children;
    for (; n > 1; n -= n / 2)
        child += child[n / 2].symbol <= symbol ? n / 2 : 0;
    return child->symbol == symbol ? child : nullptr;
}

/* HLD Eq. 4. contexts[j] is the j symbols before this one, and followed[j] those and this one.
 * contexts, followed: [order + 1] */
static double probability(const count_tables *t, const count_node *const *contexts,
                          const count_node *const *followed, bool machine)
{
    size_t j = t->order;
    while (j > 0 && !(contexts[j] && contexts[j]->counts[machine] > 0))
        j--;
    double count = followed[j] ? followed[j]->counts[machine] : 0;
    return (count + t->smoothing) / (contexts[j]->counts[machine] + t->smoothing * t->n_symbols);
}

/* HLD Eq. 3, machine over human as in Algorithm 1. */
static double score(const void *state, double *evidence, passage *p)
{
    const count_tables *t = state;
    const sequence *s = &p->sequences[t->sequence];
    const count_node *contexts[MAX_ORDER + 1] = {t->nodes}, *followed[MAX_ORDER + 1];
    if (evidence)
        memset(evidence, 0, p->n * sizeof *evidence);
    double mean = 0;
    for (size_t i = 0; i < s->n; i++) {
        for (size_t j = 0; j <= t->order; j++)
            followed[j] = extend(t, contexts[j], s->symbols[i]);
        double ratio =
            probability(t, contexts, followed, true) / probability(t, contexts, followed, false);
        double share = log(ratio) / (double)s->n;
        mean += share;
        if (evidence)
            evidence[s->tokens[i]] += share;
        for (size_t j = 0; j < t->order; j++)
            contexts[j + 1] = followed[j];
    }
    return mean;
}

const level_kind count_level = {
    .name = "counts", .state_size = sizeof(count_tables), .open = open_counts, .score = score};
