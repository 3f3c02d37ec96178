#include "pretrained/spacy/trees.h"

void mark_tree_starts(spacy_token *tokens, size_t n)
{
    /* The trees lie side by side, so one ends where no arc spans the gap. First the arcs that start
     * on the gap's left, then the others. */
    size_t furthest = 0;
    for (size_t i = 0; i < n; i++) {
        tokens[i].starts_sentence = i == 0 || furthest < i;
        furthest = MAX(furthest, tokens[i].head);
    }
    for (size_t i = n; i-- > 0;) {
        furthest = MIN(furthest, tokens[i].head);
        tokens[i].starts_sentence &= furthest >= i;
    }
}

/* Two of a node's links serve anew, for lists of children from left to right. */
static uint32_t *first_child(const parse_state *p, uint32_t word)
{
    return &p->nodes.at[word].last_left;
}

static uint32_t *next_sibling(const parse_state *p, uint32_t word)
{
    return &p->nodes.at[word].previous_right;
}

static void list_children(parse_state *p, const spacy_word *words)
{
    for (uint32_t i = 0; i < p->n; i++)
        *first_child(p, i) = NO_WORD;
    for (uint32_t i = (uint32_t)p->n; i-- > 0;) {
        uint32_t head = p->tokens[i].head;
        if (head != i && !words[i].is_space) {
            *next_sibling(p, i) = *first_child(p, head);
            *first_child(p, head) = i;
        }
    }
}

/* As in spaCy, a word already moved is found under neither head, and one yet to be moved does not
 * answer to its label. */
static uint32_t find_true_head(const parse_state *p, uint32_t word)
{
    uint32_t queue[1 + MAX_SEARCHED_WORDS];
    size_t n_queued = 0, n_seen = 0;
    queue[n_queued++] = p->tokens[word].head;
    for (size_t i = 0; i < n_queued; i++) {
        for (uint32_t child = *first_child(p, queue[i]);
             child != NO_WORD && n_seen++ < MAX_SEARCHED_WORDS; child = *next_sibling(p, child)) {
            if (child == word || p->tokens[child].head != queue[i])
                continue;
            if (p->tokens[child].dep == p->nodes.at[word].head_dep && !p->nodes.at[child].head_dep)
                return child;
            queue[n_queued++] = child;
        }
    }
    return queue[0];
}

void lower_lifted_arcs(parse_state *p, const spacy_word *words)
{
    list_children(p, words);
    for (uint32_t i = 0; i < p->n; i++) {
        if (p->nodes.at[i].head_dep) {
            p->tokens[i].head = find_true_head(p, i);
            p->nodes.at[i].head_dep = 0;
        }
    }
}
