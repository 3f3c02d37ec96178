/* What hld needs to know of Unicode. The only user of ICU. */
#ifndef HLD_TEXT_UNICODE_H
#define HLD_TEXT_UNICODE_H

#include "base/array.h"
#include "hld.h"

/* Reads the code point at `*position` and moves past it. Negative where the bytes are not UTF-8. */
int32_t utf8_next(slice text, size_t *position);

/* Reads the code point that ends at `*position` and moves to its start. */
int32_t utf8_previous(slice text, size_t *position);

void utf8_append(buffer *out, int32_t code_point);

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Code points in valid UTF-8. */
size_t utf8_length(slice text);

typedef enum {
    CHARACTER_SPACE,
    CHARACTER_INVISIBLE, /* Control codes, zero-width characters and the soft hyphen. */
    CHARACTER_LETTER,    /* Combining marks too. */
    CHARACTER_IDEOGRAPH,
    CHARACTER_DIGIT,
    CHARACTER_SYMBOL
} character_class;

character_class classify_character(int32_t code_point);
int32_t lower_case(int32_t code_point);
bool is_latin(int32_t code_point);
bool is_greek(int32_t code_point);

/* Columns on a terminal: 0, 1 or 2. */
size_t display_width(int32_t code_point);

/* Loads the normalisation data. Needed once before the two functions below. */
hld_status unicode_prepare(hld_error *err);

/* Whether NFKC may join the code point to the one before it. */
bool joins_previous(int32_t code_point);

/* Appends the NFKC form of at most NFKC_MAX_BYTES of valid UTF-8. */
#define NFKC_MAX_BYTES 64
void nfkc_append(buffer *out, slice text);

/* Unicode's table of confusable characters (UTS 39). */
typedef struct confusables confusables;
confusables *confusables_open(void); /* Null when out of memory. */
void confusables_close(confusables *table);

/* The ASCII letter that the code point can pass for, or 0. */
char ascii_lookalike(const confusables *table, int32_t code_point);

/* Converts a stream from some encoding to UTF-8. */
typedef struct transcoder transcoder;

/* The encoding that a byte-order mark at the start names, or null. `*mark_size` is its length. */
const char *encoding_from_mark(slice start, size_t *mark_size);

/* Without the mark of UTF-8 at its start, which remains wherever files were joined. */
slice without_byte_order_mark(slice text);

/* `*out` is null for UTF-8, which needs no conversion. */
hld_status transcoder_open(transcoder **out, const char *encoding, hld_error *err);
void transcoder_close(transcoder *t);

/* Appends the UTF-8 for the next bytes of the stream. */
hld_status transcode(buffer *out, transcoder *t, slice bytes, bool last, hld_error *err);

/* The same for a whole text. */
hld_status transcode_all(buffer *out, slice bytes, const char *encoding, hld_error *err);

#endif
