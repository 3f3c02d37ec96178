/* SentencePiece's precompiled normalisation, such as nmt_nfkc, as the `tokenizers` library applies
 * it. */
#ifndef HLD_PRETRAINED_SUBWORD_CHARACTER_MAP_H
#define HLD_PRETRAINED_SUBWORD_CHARACTER_MAP_H

#include "pretrained/hub/part_file.h"
#include "pretrained/subword/normal_text.h"

/* A zeroed one changes nothing. */
typedef struct {
    ARRAY(uint32_t) trie;
    buffer replacements; /* Each with a terminator. */
    bool changes_ascii[128];
} character_map;

/* Each fills a zeroed map, which must be freed even after a failure. */
hld_status character_map_read(character_map *map, slice bytes, const part_file *file,
                              hld_error *err);
hld_status character_map_read_base64(character_map *map, slice text, const part_file *file,
                                     hld_error *err);

void character_map_free(character_map *map);

/* Adds the normal form of `text` from the byte `start` on. */
void character_map_apply(normal_text *out, const character_map *map, slice text, size_t start);

#endif
