/* spaCy's transition system: arc-eager, where a word may change its head or go back to the buffer
 * (Honnibal and Johnson, 2015), with a move that ends a sentence. */
#ifndef HLD_PRETRAINED_SPACY_MOVES_H
#define HLD_PRETRAINED_SPACY_MOVES_H

#include "pretrained/spacy/labels.h"

/* By spaCy's numbers. */
typedef enum {
    MOVE_SHIFT,
    MOVE_REDUCE,
    MOVE_LEFT,
    MOVE_RIGHT,
    MOVE_BREAK,
    N_MOVE_KINDS
} move_kind;

typedef struct {
    move_kind kind;
    uint8_t dep;
    uint8_t head_dep; /* For a label such as "pobj||prep", the second; otherwise 0. See trees.h. */
} parser_move;

/* In the order of the network's scores: those of kind k run from first[k] up to first[k + 1]. */
typedef struct {
    ARRAY(parser_move) all;
    size_t first[N_MOVE_KINDS + 1];
    uint8_t root_dep;
} move_set;

hld_status moves_read(move_set *moves, label_names *names, spacy_folder *f);

#define NO_WORD UINT32_MAX

typedef struct {
    uint32_t last_left, last_right; /* Children. */
    uint32_t previous_right;        /* The right child that its head took before it. */
    uint8_t head_dep;
    bool was_unshifted;
} parse_node;

/* Zero it at first. It writes heads, labels and breaks to `tokens`. */
typedef struct {
    spacy_token *tokens;
    size_t n;
    ARRAY(parse_node) nodes;
    ARRAY(uint32_t) order; /* The stack is its first `depth`, the buffer all from `front` on. */
    size_t depth, front;
} parse_state;

/* False when out of memory. */
bool parse_start(parse_state *p, const move_set *moves, spacy_token *tokens, size_t n);
void parse_state_free(parse_state *p);

/* A bit for each kind. None are valid only when the parse is finished. */
unsigned valid_moves(const parse_state *p);

void apply_move(parse_state *p, parser_move move);

/* The words that the network sees: two of the buffer, three of the stack, and three children. */
#define N_FEATURES 8
void parse_features(uint32_t words[N_FEATURES], const parse_state *p);

#endif
