/* Each node of the trie stands for the places where its n-gram starts. Sorting those by the symbol
 * that comes next gives its children, and their places. */
#include "train/fit_counts.h"

#include "base/error.h"
#include "base/options.h"
#include "levels/counts.h"

typedef struct {
    uint32_t symbol, start;
} place;

typedef struct {
    uint32_t first, length; /* The first of the node's places, and the symbols in its n-gram. */
} extent;

typedef struct {
    const counting *counting;
    place *places;
    ARRAY(count_node) nodes;
    ARRAY(extent) extents;
} trie;

static int by_symbol(const void *a, const void *b)
{
    const place *x = a, *y = b;
    return (x->symbol > y->symbol) - (x->symbol < y->symbol);
}

static bool add_node(trie *t, uint32_t symbol, size_t first, size_t end, uint32_t length)
{
    count_node node = {.symbol = symbol};
    for (size_t i = first; i < end; i++)
        node.counts[t->places[i].start >= t->counting->n_human]++;
    return array_push(&t->nodes, node) &&
           array_push(&t->extents, (extent){(uint32_t)first, length});
}

static bool add_children(trie *t, size_t parent)
{
    extent e = t->extents.at[parent];
    size_t end = e.first + t->nodes.at[parent].counts[0] + t->nodes.at[parent].counts[1];
    t->nodes.at[parent].children = (uint32_t)t->nodes.n;
    if (e.length > t->counting->order)
        return true;
    for (size_t i = e.first; i < end; i++)
        t->places[i].symbol = t->counting->symbols[t->places[i].start + e.length];
    qsort(t->places + e.first, end - e.first, sizeof *t->places, by_symbol);
    bool ok = true;
    for (size_t first = e.first, next = first; ok && first < end; first = next) {
        uint32_t symbol = t->places[first].symbol;
        while (next < end && t->places[next].symbol == symbol)
            next++;
        ok = symbol == END_OF_SEQUENCE || add_node(t, symbol, first, next, e.length + 1);
    }
    return ok;
}

static bool build(trie *t)
{
    size_t n_places = 0;
    for (size_t i = 0; i < t->counting->n; i++)
        if (t->counting->symbols[i] != END_OF_SEQUENCE)
            t->places[n_places++].start = (uint32_t)i;
    bool ok = add_node(t, 0, 0, n_places, 0);
    for (size_t node = 0; ok && node < t->nodes.n; node++)
        ok = add_children(t, node);
    uint32_t n_nodes = (uint32_t)t->nodes.n;
    return ok && array_push(&t->nodes, (count_node){.children = n_nodes});
}

hld_status fit_counts(model_writer *writer, const char *part, const counting *c, hld_error *err)
{
    if (c->n >= UINT32_MAX / (c->order + 1))
        return fail(err, HLD_ERR_INPUT, "too much text to count n-grams in; pass --library-size");
    trie t = {.counting = c, .places = malloc(MAX(c->n, 1) * sizeof *t.places)};
    bool ok = t.places && build(&t);
    free(t.places);
    free(t.extents.at);
    if (ok) {
        model_writer_add_text(writer, part, "kind", count_level.name);
        model_writer_add_text(writer, part, "sequence", sequence_name(c->sequence));
        model_writer_add_number(writer, part, "order", (double)c->order);
        model_writer_add_number(writer, part, "smoothing", c->smoothing);
        model_writer_add_number(writer, part, "symbols", (double)c->n_symbols);
        model_writer_add(writer, part, "nodes", SECTION_U32, t.nodes.at,
                         t.nodes.n * COUNT_NODE_WIDTH);
    }
    free(t.nodes.at);
    return ok ? HLD_OK : fail_memory(err);
}
