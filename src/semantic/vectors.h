/* Distilled word vectors. Scoring needs only the centroid that each word's vector is nearest to,
 * so that is what a model keeps. */
#ifndef HLD_SEMANTIC_VECTORS_H
#define HLD_SEMANTIC_VECTORS_H

#include "annotate/annotator.h"

/* A cell of the section "vectors.words", a table with linear probing. */
enum {
    WORD_KEY,  /* The word's value in STREAM_LOWER. */
    WORD_RANK, /* From 1 for the commonest; 0 in an empty cell. */
    WORD_CLUSTER,
    WORD_CELL_SIZE
};

/* A word lies within this many cells of where its key points. */
#define MAX_PROBES 32

extern const annotator_kind vectors_annotator;

#endif
