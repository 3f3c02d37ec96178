/* What each kind of tokeniser gives tokeniser.c, and what they share. */
#ifndef HLD_PRETRAINED_SUBWORD_KIND_H
#define HLD_PRETRAINED_SUBWORD_KIND_H

#include "pretrained/hub/json.h"
#include "pretrained/subword/added_tokens.h"
#include "pretrained/subword/bert_text.h"
#include "pretrained/subword/merges.h"
#include "pretrained/subword/tokeniser.h"
#include "pretrained/subword/unigram.h"

typedef struct subword_scratch {
    normal_text normal;
    waiting_marks marks;
    buffer spaced;
    merged_word merged;
    unigram_path path;
} subword_scratch;

/* A stretch of the text that has no raw added token, and whose normal form is in `out`. */
typedef struct {
    subwords *out;
    slice text;
    size_t offset;
} stretch;

/* `normal` is part of the normal form, and is not empty. False when out of memory. */
bool stretch_add_piece(const stretch *s, uint32_t id, slice normal);

/* Replaces `out` with a space and the text, and returns that. Empty when out of memory. */
slice copy_after_space(buffer *out, slice text);

typedef struct {
    const char *name; /* The type of its model in tokenizer.json. */
    size_t model_size;

    /* Fills the zeroed `t->model` from all of tokenizer.json but its added and special tokens. */
    hld_status (*read)(tokeniser *t, json_object *root, const part_file *file, hld_error *err);
    void (*close)(void *model);

    /* Fills the empty `out->normal`. */
    void (*normalise)(subword_scratch *out, const void *model, slice text);

    /* Adds the pieces of a part of the normal form that has no added token. */
    bool (*split)(const stretch *s, const void *model, slice normal);
} tokeniser_kind;

extern const tokeniser_kind wordpiece_kind, byte_pairs_kind, sentence_pieces_kind;

struct tokeniser {
    tokeniser_facts facts;
    const tokeniser_kind *kind;
    void *model;
    added_tokens raw_added, normal_added; /* Found before normalising, and after. */
};

#define fail_unsupported(err, file, ...)                                                           \
    fail_part_unsupported(err, file, EXAMPLE_ENCODER, __VA_ARGS__)

/* The "type" of a stage's settings. */
slice type_of(json_object *settings);

/* Refuses a tokenizer.json whose member `stage` is of another type. */
hld_status expect_type(json_object *root, const char *stage, const char *type,
                       const part_file *file, hld_error *err);

/* Reads an id, and makes the vocabulary's size cover it. */
hld_status read_id(uint32_t *out, tokeniser *t, json_object *id, const part_file *file,
                   hld_error *err);

/* Adds a token that is written as in tokenizer.json, once the model is read. */
hld_status read_added_token(tokeniser *t, json_object *token, uint32_t id, const part_file *file,
                            hld_error *err);

void subword_scratch_free(subword_scratch *scratch);

#endif
