/* A text in a tokeniser's normal form, which remembers where each byte came from. */
#ifndef HLD_PRETRAINED_SUBWORD_NORMAL_TEXT_H
#define HLD_PRETRAINED_SUBWORD_NORMAL_TEXT_H

#include <stdint.h>

#include "base/array.h"

#define REPLACEMENT_CHARACTER 0xFFFD

/* A zeroed one is empty. Running out of memory sets `bytes.failed`. */
typedef struct {
    buffer bytes;
    ARRAY(uint32_t) origins; /* [bytes.n] where the character that gave each byte starts */
} normal_text;

void normal_text_clear(normal_text *text);

void normal_text_add(normal_text *out, slice bytes, size_t origin);

/* A negative code point, which is what utf8_next makes of other bytes, is added as U+FFFD. */
void normal_text_add_character(normal_text *out, int32_t code_point, size_t origin);

/* Adds ASCII that starts at `origin`, each byte from its own place. */
void normal_text_add_ascii(normal_text *out, slice ascii, size_t origin);

void normal_text_free(normal_text *text);

#endif
