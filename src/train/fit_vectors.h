/* Turns word vectors into the table of the vectors annotator. */
#ifndef HLD_TRAIN_FIT_VECTORS_H
#define HLD_TRAIN_FIT_VECTORS_H

#include "store/model_writer.h"

/* Adds the part "vectors", from a file in word2vec's text format with the commonest word first.
 * Says whether most of its words are Chinese characters. */
hld_status fit_vectors(bool *by_characters, model_writer *writer, const char *path, hld_error *err);

#endif
