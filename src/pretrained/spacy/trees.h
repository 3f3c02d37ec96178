/* Turns a finished parse into spaCy's trees. */
#ifndef HLD_PRETRAINED_SPACY_TREES_H
#define HLD_PRETRAINED_SPACY_TREES_H

#include "pretrained/spacy/moves.h"
#include "pretrained/spacy/word.h"

/* Starts a sentence at the first word of each tree, and nowhere else. */
void mark_tree_starts(spacy_token *tokens, size_t n);

/* How far the search below goes, so that a sentence of any length takes linear time. */
#define MAX_SEARCHED_WORDS 1024

/* The parser cannot cross arcs, so it hangs such a word higher up and notes its true head's label
 * (Nivre and Nilsson, 2005). This moves it down to the first word so labelled, breadth first. It
 * uses up the parse's nodes. */
void lower_lifted_arcs(parse_state *p, const spacy_word *words);

#endif
