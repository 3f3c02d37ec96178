/* Yngve and Frazier counted in trees of phrases. Here each word that has dependents heads one flat
 * phrase, whose members are the word itself and its dependents, in the order of the text. */
#include <string.h>

#include "base/hash.h"
#include "pretrained/mhfd/groups.h"

#define SHORTEST_NGRAM 2
#define LONGEST_NGRAM 4

/* Frazier's count for a clause; any other phrase counts 1. */
#define CLAUSE_COUNT 1.5f

/* A word, and the phrase that it heads or is. */
typedef struct {
    uint32_t n_before, n_after; /* Its dependents on each side. */
    uint32_t place;             /* Among the members of its head's phrase, from 0. */
    uint32_t depth;             /* From 1 at the root; 0 until it is known. */
    uint32_t below;             /* The word that waits for that. */
    uint32_t height;            /* For a root, its tree's greatest depth. */
    uint32_t root;
    float waiting; /* Yngve: the members that are still to come, in all phrases above. */
    float opened;  /* Frazier: the phrases above that it is the start of. */
} node;

static uint32_t count_members(const node *head)
{
    return head->n_before + 1 + head->n_after;
}

static float count_for_phrase(const node *nodes, const sequence *tags, size_t head)
{
    const char *tag = tags->names[tags->symbols[head]];
    bool is_clause = nodes[head].depth == 1 || strcmp(tag, "VERB") == 0 || strcmp(tag, "AUX") == 0;
    return is_clause ? CLAUSE_COUNT : 1;
}

static void place_members(node *nodes, const uint32_t *heads, size_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        node *head = &nodes[heads[i]];
        if (heads[i] > i)
            nodes[i].place = head->n_before++;
        else if (heads[i] < i)
            nodes[i].place = head->n_before + ++head->n_after;
        else
            nodes[i].depth = 1, nodes[i].root = i;
    }
}

/* Climbs to a word that is done, and works back down. */
static void descend_to(node *nodes, const uint32_t *heads, const sequence *tags, uint32_t word)
{
    uint32_t at = word;
    for (; nodes[at].depth == 0; at = heads[at])
        nodes[heads[at]].below = at;
    for (; at != word; at = nodes[at].below) {
        const node *head = &nodes[at];
        node *member = &nodes[head->below];
        member->depth = head->depth + 1;
        member->root = head->root;
        member->waiting = head->waiting + (float)(count_members(head) - 1 - member->place);
        member->opened = member->place == 0 ? head->opened + count_for_phrase(nodes, tags, at) : 0;
    }
}

static void tally_trees(tally t, node *nodes, const sequence *relations, const sequence *tags)
{
    size_t n = relations->n;
    double share = 1 / (double)n, n_trees = 0, n_heads = 0, heights = 0;
    place_members(nodes, relations->heads, n);
    for (uint32_t i = 0; i < n; i++) {
        const node *word = &nodes[i];
        uint32_t place = relations->tokens[i];
        descend_to(nodes, relations->heads, tags, i);
        bool is_head = count_members(word) > 1;
        float opened = !is_head              ? word->opened
                       : word->n_before == 0 ? word->opened + count_for_phrase(nodes, tags, i)
                                             : 0;
        tally_add(t, SYNTACTIC_WORD_DEPTH, share * word->depth, place);
        tally_add(t, SYNTACTIC_YNGVE, share * (word->waiting + (float)word->n_after), place);
        tally_add(t, SYNTACTIC_FRAZIER, share * opened, place);
        nodes[word->root].height = MAX(nodes[word->root].height, word->depth);
        n_heads += is_head;
        n_trees += word->depth == 1;
    }
    for (size_t i = 0; i < n; i++)
        heights += nodes[i].height;
    tally_add(t, SYNTACTIC_TREE_DEPTH, heights / n_trees, NO_TOKEN);
    tally_add(t, SYNTACTIC_BRANCHING, ((double)n - n_trees) / MAX(n_heads, 1), NO_TOKEN);
}

static size_t place_by_name(const sequence *labels, size_t id)
{
    size_t place = 0;
    for (size_t other = 0; other < labels->n_symbols; other++)
        place += strcmp(labels->names[other], labels->names[id]) < 0;
    return place;
}

/* Labels count by their names, since their ids are the runtime's own. */
static void tally_labels(tally t, const sequence *relations, const sequence *tags)
{
    double share = 1 / (double)tags->n;
    size_t features[UINT8_MAX + 1] = {};
    for (size_t id = 0; id < relations->n_symbols; id++)
        features[id] = SYNTACTIC_RELATIONS +
                       place_by_name(relations, id) % (SYNTACTIC_NGRAMS - SYNTACTIC_RELATIONS);
    for (size_t i = 0; i < tags->n; i++) {
        tally_add(t, features[relations->symbols[i]], share, tags->tokens[i]);
        uint32_t hash = 1;
        for (size_t n = 1; n <= LONGEST_NGRAM && i + n <= tags->n; n++) {
            for (const char *letter = tags->names[tags->symbols[i + n - 1]]; *letter; letter++)
                hash = hash_mix(hash, (uint8_t)*letter);
            if (n >= SHORTEST_NGRAM)
                tally_add(t, SYNTACTIC_NGRAMS + hash % (N_SYNTACTIC - SYNTACTIC_NGRAMS), share,
                          tags->tokens[i + n / 2]);
        }
    }
}

bool tally_syntactic(tally t, const passage *p)
{
    const sequence *relations = &p->sequences[SEQUENCE_DEP];
    const sequence *tags = &p->sequences[SEQUENCE_UNIVERSAL_TAG];
    if (relations->n == 0)
        return true;
    node *nodes = calloc(relations->n, sizeof *nodes);
    if (!nodes)
        return false;
    if (relations->heads)
        tally_trees(t, nodes, relations, tags);
    tally_labels(t, relations, tags);
    free(nodes);
    return true;
}
