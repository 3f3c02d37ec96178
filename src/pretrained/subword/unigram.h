/* SentencePiece's unigram model (Kudo 2018), as the `tokenizers` library applies it. */
#ifndef HLD_PRETRAINED_SUBWORD_UNIGRAM_H
#define HLD_PRETRAINED_SUBWORD_UNIGRAM_H

#include "pretrained/subword/character_map.h"
#include "pretrained/subword/vocabulary.h"

typedef struct {
    bool left, right;
} stripped_ends;

/* In the order that they apply. */
typedef struct {
    stripped_ends before_map, after_map;
    bool collapses_spaces;
    bool drops_white_space; /* Otherwise only a space ends a word, and each starts another. */
} unigram_rules;

/* A zeroed one is empty. */
typedef struct {
    character_map map;
    unigram_rules rules;
    vocabulary pieces;    /* With a space for each U+2581. */
    ARRAY(double) scores; /* By id: log probabilities. */
    double lowest_score;
    uint32_t unknown_id;
} unigram;

/* Gives the piece the next id. */
hld_status unigram_add(unigram *u, slice piece, double score, const part_file *file,
                       hld_error *err);

/* The last piece of the best split of a word up to some byte, and that split's score. */
typedef struct {
    double score;
    uint32_t id, length;
} unigram_step;

typedef ARRAY(unigram_step) unigram_path;

/* Replaces `out` with the likeliest pieces of a word of UTF-8, in order. Neighbours that are
 * unknown become one. False when out of memory. */
bool unigram_split_word(unigram_path *out, const unigram *u, slice word);

void unigram_free(unigram *u);

#define SPACE_MARK "\u2581"

static inline bool starts_with_space_mark(slice text)
{
    return text.n >= 3 && text.at[0] == SPACE_MARK[0] && slice_is((slice){text.at, 3}, SPACE_MARK);
}

#endif
