/* The deep method's encoder. It gives each subword a log-odds, which is its last hidden state along
 * one direction, and a passage their mean. So the evidence adds up exactly. */
#ifndef HLD_PRETRAINED_DEEP_READER_H
#define HLD_PRETRAINED_DEEP_READER_H

#include "annotate/annotator.h"
#include "pretrained/transformer/transformer.h"
#include "store/model_writer.h"

#define READER_PART "reader"

/* Rows in a window, with its two special tokens. Short ones keep the evidence local, and give more
 * examples for the same work. */
#define READER_WINDOW 128

/* Leaves its result in the passage's first finding. */
extern const annotator_kind reader_annotator;

/* Adds the tuned stages, in bytes, and the head. head: [width + 1] the direction, then a bias */
hld_status reader_write(model_writer *writer, const transformer *tuned, const float *head,
                        hld_error *err);

#endif
