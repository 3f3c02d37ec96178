/* Strings and their ids, found by the longest match. A zeroed vocabulary is empty. */
#ifndef HLD_PRETRAINED_SUBWORD_VOCABULARY_H
#define HLD_PRETRAINED_SUBWORD_VOCABULARY_H

#include "base/string_set.h"
#include "pretrained/hub/part_file.h"

/* It bounds the work of a match. */
#define MAX_ENTRY_BYTES 1024

#define MAX_SUBWORD_ID ((size_t)1 << 24)

typedef struct {
    string_set strings;
    ARRAY(uint32_t) ids;
    uint16_t longest[256]; /* Bytes in the longest string that starts with each byte. */
} vocabulary;

/* For a string of `file`, which is damaged if that is too long or is not UTF-8. Leaves out an empty
 * one. */
hld_status vocabulary_add(vocabulary *v, slice string, size_t id, const part_file *file,
                          hld_error *err);

bool vocabulary_find(uint32_t *id, const vocabulary *v, slice string);

/* The bytes in the longest string that `text`, which is not empty, starts with; or 0. */
size_t vocabulary_match(uint32_t *id, const vocabulary *v, slice text);

/* Takes from `*rest` what comes before the first match. `*length` is the match's, or 0. */
slice vocabulary_take_unmatched(uint32_t *id, size_t *length, const vocabulary *v, slice *rest);

void vocabulary_free(vocabulary *v);

#endif
