#include "text/disguises.h"

#include "text/ascii.h"
#include "text/unicode.h"

#define FEWEST_SIGNS 3

static bool is_turkish_letter(int32_t c)
{
    c = c == 0x130 ? c : lower_case(c);
    return c == 0xE7 || c == 0xF6 || c == 0xFC || c == 0x11F || c == 0x130 || c == 0x15F;
}

bool dotless_i_is_disguise(slice text)
{
    size_t n_dotless = 0, n_turkish = 0;
    bool in_name = false;
    for (size_t position = 0; position < text.n;) {
        int32_t c = utf8_next(text, &position);
        if (c < 0x80) {
            in_name = is_upper((char)c) || (in_name && is_lower((char)c));
            continue;
        }
        in_name |= c != lower_case(c);
        n_dotless += c == DOTLESS_I && !in_name;
        n_turkish += is_turkish_letter(c);
    }
    return n_dotless >= FEWEST_SIGNS && n_dotless > 4 * n_turkish;
}

bool narrow_spaces_split_words(slice text, const vocabulary *words)
{
    char word[MAX_KNOWN_WORD_BYTES];
    size_t n = 0, n_split = 0, n_known = 0;
    bool after_space = false, is_split = false;
    for (size_t position = 0; position < text.n;) {
        int32_t c = utf8_next(text, &position);
        if (is_narrow_space(c)) {
            after_space = n > 0;
        } else if (c > 0 && c < 0x80 && is_letter((char)c)) {
            is_split |= after_space;
            if (n < sizeof word)
                word[n++] = (char)c;
        } else {
            n_split += is_split;
            n_known += is_split && vocabulary_has(words, (slice){word, n}, slice_of(""));
            after_space = is_split = false;
            n = 0;
        }
    }
    return n_known >= FEWEST_SIGNS && 2 * n_known > n_split;
}
