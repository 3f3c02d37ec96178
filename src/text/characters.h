/* Chinese, and any script that is written without spaces, is read a character at a time. */
#ifndef HLD_TEXT_CHARACTERS_H
#define HLD_TEXT_CHARACTERS_H

#include "text/tokenise.h"

/* The length of the common ideograph at the start of `n` bytes: 3, or 0 for anything else. These
 * are U+4E00 to U+9FFF, which need no look-up and no normalising. */
static inline size_t common_ideograph_length(const char *at, size_t n)
{
    const unsigned char *b = (const unsigned char *)at;
    return n >= 3 && b[0] - 0xE4u <= 0xE9 - 0xE4 && (b[1] & 0xC0) == 0x80 &&
                   (b[2] & 0xC0) == 0x80 && (b[0] > 0xE4 || b[1] >= 0xB8)
               ? 3
               : 0;
}

/* Of U+3000 to U+9FFF: ideographs, kana and their punctuation. */
static inline bool opens_character(char byte)
{
    return (unsigned char)byte - 0xE3u <= 0xE9 - 0xE3;
}

size_t count_characters(slice text);

/* Whether such characters outnumber the words of other scripts. Takes any bytes. */
bool is_written_in_characters(slice text);

/* Appends the tokens of the clean text from `position` up to `end`, and returns where it stopped.
 * White space counts only between Latin letters. False in `*ok` when out of memory. */
size_t scan_characters(token_list *list, slice text, size_t position, size_t end, bool *ok);

#endif
