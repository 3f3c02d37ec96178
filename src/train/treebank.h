/* The words and labels of a CoNLL-U file. */
#ifndef HLD_TRAIN_TREEBANK_H
#define HLD_TRAIN_TREEBANK_H

#include "base/string_set.h"
#include "syntax/tagger.h"

typedef struct {
    uint8_t tag, dep;
} token_labels;

/* A zeroed one is empty. */
typedef struct {
    buffer text; /* The words, normalised, each followed by a space. */
    ARRAY(token) tokens;
    ARRAY(token_labels) labels; /* One for each token. */
    string_set tags, universal_tags, deps;
    uint32_t tag_pairs[MAX_LABELS][MAX_LABELS]; /* How often each tag has each universal tag. */
} treebank;

/* A word's tag is its XPOS, or its UPOS where it has none. `by_characters` splits each word. */
hld_status treebank_read(treebank *bank, const char *path, bool by_characters, hld_error *err);
void treebank_free(treebank *bank);

#endif
