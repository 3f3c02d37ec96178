/* Two disguises made of characters that have honest uses, so that only a whole text can tell. */
#ifndef HLD_TEXT_DISGUISES_H
#define HLD_TEXT_DISGUISES_H

#include "text/words.h"

#define DOTLESS_I 0x131

/* Whether it stands in for "i", rather than in Turkish words or names. */
bool dotless_i_is_disguise(slice text);

static inline bool is_narrow_space(int32_t code_point)
{
    return code_point == 0x2006 || code_point == 0x2009 || code_point == 0x200A ||
           code_point == 0x202F;
}

/* Whether the text's narrow spaces lie inside words, rather than between them. */
bool narrow_spaces_split_words(slice text, const vocabulary *words);

#endif
