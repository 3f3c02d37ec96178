/* ICU's own iterator allocates, and needs its text as a UText. */
#include "text/graphemes.h"

#include <unicode/uchar.h>

#include "text/unicode.h"

static int32_t class_of(int32_t c)
{
    return c < 0 ? U_GCB_CONTROL : u_getIntPropertyValue(c, UCHAR_GRAPHEME_CLUSTER_BREAK);
}

static bool is_control(int32_t class)
{
    return class == U_GCB_CONTROL || class == U_GCB_CR || class == U_GCB_LF;
}

static bool is_pictograph(int32_t c)
{
    return c >= 0 && u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC);
}

/* GB6 to GB8. */
static bool joins_syllable(int32_t left, int32_t right)
{
    if (left == U_GCB_L)
        return right == U_GCB_L || right == U_GCB_V || right == U_GCB_LV || right == U_GCB_LVT;
    if (left == U_GCB_LV || left == U_GCB_V)
        return right == U_GCB_V || right == U_GCB_T;
    return (left == U_GCB_LVT || left == U_GCB_T) && right == U_GCB_T;
}

/* GB3 to GB9b, which need only two neighbours. */
static bool joins(int32_t left, int32_t right)
{
    if (is_control(left) || is_control(right))
        return left == U_GCB_CR && right == U_GCB_LF;
    return right == U_GCB_EXTEND || right == U_GCB_ZWJ || right == U_GCB_SPACING_MARK ||
           left == U_GCB_PREPEND || joins_syllable(left, right);
}

size_t grapheme_end(slice text, size_t start)
{
    size_t end = start, n_indicators = 0;
    int32_t left = U_GCB_OTHER;
    bool after_pictograph = false; /* With nothing since but marks, and then perhaps a joiner. */
    for (size_t at = start; at < text.n; end = at) {
        int32_t c = utf8_next(text, &at), right = class_of(c);
        bool pictograph = is_pictograph(c), indicator = right == U_GCB_REGIONAL_INDICATOR;
        bool joins_emoji = after_pictograph && left == U_GCB_ZWJ && pictograph; /* GB11 */
        bool ends_flag = indicator && n_indicators == 1;                        /* GB12, GB13 */
        if (end > start && !joins(left, right) && !joins_emoji && !ends_flag)
            break;
        after_pictograph = pictograph || (after_pictograph && left != U_GCB_ZWJ &&
                                          (right == U_GCB_EXTEND || right == U_GCB_ZWJ));
        n_indicators = indicator ? n_indicators + 1 : 0;
        left = right;
    }
    return end;
}
