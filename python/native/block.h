/* Texts on their way to the library. They are scored a block at a time, so that an input of any
 * length takes bounded memory and the GIL changes hands seldom. */
#ifndef HLD_PYTHON_BLOCK_H
#define HLD_PYTHON_BLOCK_H

#include "native.h"

#define BLOCK_ROWS 4096
#define BLOCK_BYTES ((size_t)32 << 20)

#define MISSING_TEXT "the text is missing (null or NaN)"

typedef struct {
    hld_batch *batch;
    PyObject *output; /* A bytearray that gains scores, or a list that gains whole results. */
    size_t n_rows, n_bytes;
    hld_text texts[BLOCK_ROWS];
    PyObject *owners[BLOCK_ROWS]; /* What keeps each row's bytes or fault alive, or null. */
} text_block;

/* Null when out of memory. */
text_block *block_new(hld_batch *batch, PyObject *output);
void block_free(text_block *block);

/* Takes over the reference `owner`, and scores the block if that fills it. */
bool block_add(text_block *block, hld_text text, PyObject *owner);

/* Scores and empties the block, without the GIL. */
bool block_flush(text_block *block);

#endif
