/* A pretrained transformer with its tokeniser, and a passage as its subwords. */
#ifndef HLD_PRETRAINED_ANNOTATORS_TEXT_MODEL_H
#define HLD_PRETRAINED_ANNOTATORS_TEXT_MODEL_H

#include "pretrained/annotators/part.h"
#include "pretrained/subword/tokeniser.h"
#include "pretrained/transformer/pass.h"

typedef struct {
    pretrained_part part;
    tokeniser *tokeniser;
    transformer network;
} text_model;

/* Opens the model's part `name`, or with `request` null only its tokeniser. The request's device
 * and precision are filled in here. Close it even where this fails. */
hld_status text_model_open(text_model *m, const model_file *file, const char *name,
                           const char *moved_to, const hld_options *options,
                           transformer_request *request, hld_error *err);
void text_model_close(text_model *m);

/* A zeroed one is ready. */
typedef struct {
    plain_text text;
    subwords subwords;
    ARRAY(uint32_t) ids;
    ARRAY(uint32_t) places; /* The passage's token in which each starts. */
} passage_pieces;

hld_status find_pieces(passage_pieces *out, const text_model *m, const passage *p, hld_error *err);
void passage_pieces_free(passage_pieces *pieces);

#endif
