#include "detect/tree_combiner.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "base/shapley.h"
#include "levels/level.h"

#define LEVEL_MASK ((1u << LINK_LEVEL_BITS) - 1)
#define TIE_BREAKER_WEIGHT 1e-7 /* Log-odds for each spread. */

static_assert(MAX_LEVELS <= LEVEL_MASK + 1, "a link holds any level");

/* Children come after their parent and inside its tree, so every walk ends. */
static bool tree_is_sound(const forest *f, size_t tree, size_t n_levels)
{
    size_t end = tree + 1 < f->n_trees ? f->roots[tree + 1] : f->n_nodes;
    bool sound = f->roots[tree] < end && end <= f->n_nodes;
    for (size_t node = f->roots[tree]; sound && node < end; node++) {
        size_t link = f->links[node], left = link >> LINK_LEVEL_BITS;
        sound = isfinite(f->values[node]) &&
                (link == 0 || (left > node && left + 1 < end && (link & LEVEL_MASK) < n_levels));
    }
    return sound;
}

static hld_status open_forest(forest *f, const model_file *file, size_t n_levels, hld_error *err)
{
    section roots, links, values;
    TRY(model_file_get(&roots, file, "combiner", "roots", SECTION_U32, err));
    TRY(model_file_get(&links, file, "combiner", "links", SECTION_U32, err));
    TRY(model_file_get(&values, file, "combiner", "values", SECTION_F32, err));
    if (values.count != links.count)
        return fail_damaged(err, file, "combiner", "values");
    *f = (forest){roots.items, links.items, values.items, roots.count, links.count};
    for (size_t tree = 0; tree < f->n_trees; tree++)
        if (!tree_is_sound(f, tree, n_levels))
            return fail_damaged(err, file, "combiner", "links");
    return HLD_OK;
}

static hld_status open_trees(void *state, const model_file *file, size_t n_levels, hld_error *err)
{
    tree_model *m = state;
    m->n_levels = n_levels;
    TRY(model_file_numbers(&m->line, file, "combiner", "line", 2, err));
    TRY(model_file_numbers(&m->reference, file, "combiner", "reference", n_levels, err));
    TRY(model_file_numbers(&m->spreads, file, "combiner", "spreads", n_levels, err));
    TRY(model_file_numbers(&m->slopes, file, "combiner", "slopes", n_levels, err));
    for (size_t level = 0; level < n_levels; level++) {
        if (m->spreads[level] < FLT_MIN)
            return fail_damaged(err, file, "combiner", "spreads");
        if (m->slopes[level] < 0)
            return fail_damaged(err, file, "combiner", "slopes");
    }
    return open_forest(&m->trees, file, n_levels, err);
}

/* XGBoost compares in single precision. */
static uint32_t child(const forest *f, uint32_t node, const double *features)
{
    uint32_t link = f->links[node];
    return (link >> LINK_LEVEL_BITS) + ((float)features[link & LEVEL_MASK] >= f->values[node]);
}

double forest_margin(const forest *f, const double *features)
{
    double margin = 0;
    for (size_t tree = 0; tree < f->n_trees; tree++) {
        uint32_t node = f->roots[tree];
        while (f->links[node])
            node = child(f, node, features);
        margin += f->values[node];
    }
    return margin;
}

double tie_breaker(const tree_model *m, size_t level, double feature)
{
    return TIE_BREAKER_WEIGHT * asinh((feature - m->reference[level]) / m->spreads[level]);
}

/* The coalitions that reach a node: those with all the levels of `own` and none of `neutral`. */
typedef struct {
    uint32_t node, own, neutral;
} branch;

/* Adds a leaf to each coalition that reaches it. margins: [all + 1] */
static void add_leaf(double *margins, branch b, double value, uint32_t all)
{
    uint32_t undecided = all & ~(b.own | b.neutral), extra = undecided;
    do {
        margins[b.own | extra] += value;
        extra = (extra - 1) & undecided;
    } while (extra != undecided);
}

/* One walk serves every coalition: it forks only where the text and the reference part ways. */
static void add_tree(double *margins, const tree_model *m, uint32_t root, const double *features)
{
    const forest *f = &m->trees;
    branch waiting[MAX_LEVELS + 1] = {{.node = root}};
    for (size_t n_waiting = 1; n_waiting > 0;) {
        branch b = waiting[--n_waiting];
        while (f->links[b.node]) {
            uint32_t level = 1u << (f->links[b.node] & LEVEL_MASK);
            uint32_t own = child(f, b.node, features), neutral = child(f, b.node, m->reference);
            if (own != neutral && !(level & (b.own | b.neutral))) {
                waiting[n_waiting++] = (branch){neutral, b.own, b.neutral | level};
                b.own |= level;
            }
            b.node = level & b.neutral ? neutral : own;
        }
        add_leaf(margins, b, f->values[b.node], (1u << m->n_levels) - 1);
    }
}

static_assert(MAX_LEVELS <= MAX_PLAYERS);

static void combine(const void *state, double *parts, const double *features)
{
    const tree_model *m = state;
    double margins[1 << MAX_LEVELS] = {}; /* By the set of levels that keep their own scores. */
    for (size_t tree = 0; tree < m->trees.n_trees; tree++)
        add_tree(margins, m, m->trees.roots[tree], features);
    double share = (m->line[0] * margins[0] + m->line[1]) / (double)m->n_levels;
    for (size_t level = 0; level < m->n_levels; level++)
        parts[level] = m->line[0] * shapley_value(margins, level, m->n_levels) + share +
                       tie_breaker(m, level, features[level]);
}

static double slope(const void *state, size_t level)
{
    const tree_model *m = state;
    return m->slopes[level];
}

const combiner_kind tree_combiner = {.name = "trees",
                                     .state_size = sizeof(tree_model),
                                     .open = open_trees,
                                     .combine = combine,
                                     .slope = slope};
