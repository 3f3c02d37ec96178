/* Characters' properties as older releases of Unicode had them, for matching other tokenisers. */
#ifndef HLD_TEXT_PROPERTIES_H
#define HLD_TEXT_PROPERTIES_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CATEGORY_CONTROL,     /* Cc, Cf and Co */
    CATEGORY_ACCENT,      /* Mn */
    CATEGORY_PUNCTUATION, /* P */
    CATEGORY_OTHER
} general_category;

general_category category_in_unicode_8(int32_t code_point);

/* The property White_Space. */
bool has_white_space_property(int32_t code_point);

/* The categories L and N, in ICU's own release. */
bool is_in_category_letter(int32_t code_point);
bool is_in_category_number(int32_t code_point);

#define MAX_DECOMPOSITION 4

/* The character's NFD form. Returns its length. out: [MAX_DECOMPOSITION] */
size_t decompose_in_unicode_9(int32_t *out, int32_t code_point);

/* NFD sorts neighbouring marks by this, where it is not 0. */
uint8_t combining_class_in_unicode_9(int32_t code_point);

#endif
