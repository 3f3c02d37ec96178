/* Goes over a text's passages, and after each over shorter runs of it, so that thresholds can be
 * fitted for shorter texts than were given. */
#ifndef HLD_TRAIN_EXCERPTS_H
#define HLD_TRAIN_EXCERPTS_H

#include "detect/analysis.h"
#include "detect/screen.h"
#include "train/texts.h"

/* Set the first two members and zero the rest. */
typedef struct {
    analysis *analysis;
    bool with_excerpts;

    bool at_excerpt;
    composition whole; /* Of the passages so far. */
    const token *tokens;
    size_t n_tokens, divisor;
    uint64_t random;
} piece_walk;

/* The next passage or excerpt, annotated as a text of its own; null after the last. Excerpts are a
 * half, a quarter and an eighth, while long enough, and a passage always gives the same ones. */
passage *next_piece(piece_walk *walk);

/* Of the piece that next_piece has just given. Leaves `text` 0. */
text_piece describe_piece(const piece_walk *walk, const passage *p);

/* After the last piece: whether the text would get a verdict. */
bool walked_text_is_assessable(const piece_walk *walk);

#endif
