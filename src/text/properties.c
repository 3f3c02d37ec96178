#include "text/properties.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "base/array.h"

static bool is_newer_than(int32_t code_point, uint8_t release)
{
    UVersionInfo age;
    u_charAge(code_point, age);
    return age[0] > release;
}

general_category category_in_unicode_8(int32_t code_point)
{
    switch (code_point) { /* These have changed category since. */
    case 0x166D:
    case 0x111C9:
        return CATEGORY_PUNCTUATION;
    case 0x1734:
    case 0x1171E:
        return CATEGORY_ACCENT;
    case 0x1885:
    case 0x1886:
    case 0xA9BD:
        return CATEGORY_OTHER;
    default:
        break;
    }
    uint32_t mask = U_GET_GC_MASK(code_point);
    general_category now = mask & (U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK) ? CATEGORY_CONTROL
                           : mask & U_GC_MN_MASK                               ? CATEGORY_ACCENT
                           : mask & U_GC_P_MASK ? CATEGORY_PUNCTUATION
                                                : CATEGORY_OTHER;
    return now == CATEGORY_OTHER || is_newer_than(code_point, 8) ? CATEGORY_OTHER : now;
}

bool has_white_space_property(int32_t code_point)
{
    return u_isUWhiteSpace(code_point);
}

bool is_in_category_letter(int32_t code_point)
{
    return U_GET_GC_MASK(code_point) & U_GC_L_MASK;
}

bool is_in_category_number(int32_t code_point)
{
    return U_GET_GC_MASK(code_point) & U_GC_N_MASK;
}

size_t decompose_in_unicode_9(int32_t *out, int32_t code_point)
{
    UErrorCode status = U_ZERO_ERROR;
    UChar units[2 * MAX_DECOMPOSITION];
    const UNormalizer2 *nfd = unorm2_getNFDInstance(&status);
    int32_t n_units = unorm2_getDecomposition(nfd, code_point, units, COUNT_OF(units), &status);
    int32_t length = 0;
    if (n_units > 0 && !is_newer_than(code_point, 9))
        u_strToUTF32(out, MAX_DECOMPOSITION, &length, units, n_units, &status);
    if (U_SUCCESS(status) && length > 0)
        return (size_t)length;
    out[0] = code_point;
    return 1;
}

uint8_t combining_class_in_unicode_9(int32_t code_point)
{
    uint8_t now = u_getCombiningClass(code_point);
    return now == 0 || is_newer_than(code_point, 9) ? 0 : now;
}
