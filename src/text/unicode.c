#include "text/unicode.h"

#include <string.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>
#include <unicode/ustring.h>

#include "base/error.h"

/* The longest NFKC expansion of one code point, U+FDFA. */
#define NFKC_MAX_EXPANSION 18

int32_t utf8_next(slice text, size_t *position)
{
    const uint8_t *bytes = (const uint8_t *)text.at + *position;
    int32_t available = (int32_t)MIN(text.n - *position, U8_MAX_LENGTH), used = 0;
    UChar32 code_point;
    U8_NEXT(bytes, used, available, code_point);
    *position += (size_t)used;
    return code_point;
}

int32_t utf8_previous(slice text, size_t *position)
{
    int32_t available = (int32_t)MIN(*position, U8_MAX_LENGTH), left = available;
    const uint8_t *bytes = (const uint8_t *)text.at + *position - available;
    UChar32 code_point;
    U8_PREV(bytes, 0, left, code_point);
    *position -= (size_t)(available - left);
    return code_point;
}

void utf8_append(buffer *out, int32_t code_point)
{
    uint8_t bytes[U8_MAX_LENGTH];
    size_t n = 0;
    U8_APPEND_UNSAFE(bytes, n, code_point);
    buffer_add(out, bytes, n);
}

size_t utf8_length(slice text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.n; i++)
        length += !utf8_is_continuation(text.at[i]);
    return length;
}

character_class classify_character(int32_t code_point)
{
    uint32_t category = U_GET_GC_MASK(code_point);
    if (category & (U_GC_Z_MASK | U_GC_CC_MASK))
        return u_isUWhiteSpace(code_point) ? CHARACTER_SPACE : CHARACTER_INVISIBLE;
    if (category & U_GC_LC_MASK)
        return CHARACTER_LETTER;
    if (category & U_GC_N_MASK)
        return CHARACTER_DIGIT;
    if (category & (U_GC_P_MASK | U_GC_S_MASK))
        return CHARACTER_SYMBOL;
    if (u_hasBinaryProperty(code_point, UCHAR_DEFAULT_IGNORABLE_CODE_POINT))
        return CHARACTER_INVISIBLE;
    if (u_hasBinaryProperty(code_point, UCHAR_IDEOGRAPHIC))
        return CHARACTER_IDEOGRAPH;
    return category & (U_GC_L_MASK | U_GC_M_MASK) ? CHARACTER_LETTER : CHARACTER_SYMBOL;
}

int32_t lower_case(int32_t code_point)
{
    return u_tolower(code_point);
}

static bool is_in_script(int32_t code_point, UScriptCode script)
{
    UErrorCode status = U_ZERO_ERROR;
    return uscript_getScript(code_point, &status) == script;
}

bool is_latin(int32_t code_point)
{
    return is_in_script(code_point, USCRIPT_LATIN);
}

bool is_greek(int32_t code_point)
{
    return is_in_script(code_point, USCRIPT_GREEK);
}

size_t display_width(int32_t code_point)
{
    if (U_GET_GC_MASK(code_point) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK))
        return 0;
    int32_t width = u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

hld_status unicode_prepare(hld_error *err)
{
    UErrorCode status = U_ZERO_ERROR;
    unorm2_getNFKCInstance(&status);
    if (U_FAILURE(status))
        return fail(err, HLD_ERR_IO, "ICU cannot load its data (%s); reinstall it",
                    u_errorName(status));
    return HLD_OK;
}

static const UNormalizer2 *nfkc(void)
{
    UErrorCode status = U_ZERO_ERROR;
    return unorm2_getNFKCInstance(&status);
}

bool joins_previous(int32_t code_point)
{
    return !unorm2_hasBoundaryBefore(nfkc(), code_point);
}

void nfkc_append(buffer *out, slice text)
{
    UChar given[NFKC_MAX_BYTES], normal[NFKC_MAX_BYTES * NFKC_MAX_EXPANSION];
    int32_t n_given = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(given, COUNT_OF(given), &n_given, text.at, (int32_t)text.n, &status);
    int32_t n_normal = unorm2_normalize(nfkc(), given, n_given, normal, COUNT_OF(normal), &status);
    if (U_FAILURE(status)) { /* The sizes suffice, so ICU ran out of memory. */
        out->failed = true;
        return;
    }
    for (int32_t i = 0; i < n_normal;) {
        UChar32 code_point;
        U16_NEXT(normal, i, n_normal, code_point);
        utf8_append(out, code_point);
    }
}

confusables *confusables_open(void)
{
    UErrorCode status = U_ZERO_ERROR;
    return (confusables *)uspoof_open(&status);
}

void confusables_close(confusables *table)
{
    if (table)
        uspoof_close((USpoofChecker *)table);
}

char ascii_lookalike(const confusables *table, int32_t code_point)
{
    /* Cyrillic letters whose skeletons are small capitals, or another stroke than they pass for. */
    static const UChar cyrillic[] = u"\u043a\u043c\u0442\u04cf";
    for (size_t i = 0; cyrillic[i]; i++)
        if (code_point == cyrillic[i])
            return "kmtl"[i];
    UChar given[U16_MAX_LENGTH], skeleton[2];
    int32_t n_given = 0;
    U16_APPEND_UNSAFE(given, n_given, code_point);
    UErrorCode status = U_ZERO_ERROR;
    int32_t n = uspoof_getSkeleton((const USpoofChecker *)table, 0, given, n_given, skeleton,
                                   COUNT_OF(skeleton), &status);
    if (U_FAILURE(status) || n != 1 || skeleton[0] > 'z' || !u_isalpha(skeleton[0]))
        return 0;
    /* Skeletons spell every upright stroke as "l", the capital I included. */
    return (char)(skeleton[0] == 'l' && u_isupper(code_point) ? 'I' : skeleton[0]);
}

struct transcoder {
    UConverter *from, *utf8;
    UChar pivot[1024], *pivot_read, *pivot_written;
};

const char *encoding_from_mark(slice start, size_t *mark_size)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = 0;
    const char *name =
        ucnv_detectUnicodeSignature(start.at, (int32_t)MIN(start.n, 8), &size, &status);
    *mark_size = (size_t)size;
    return name;
}

slice without_byte_order_mark(slice text)
{
    if (text.n >= 3 && memcmp(text.at, "\xEF\xBB\xBF", 3) == 0)
        slice_cut(&text, 3);
    return text;
}

hld_status transcoder_open(transcoder **out, const char *encoding, hld_error *err)
{
    *out = nullptr;
    if (ucnv_compareNames(encoding, "UTF-8") == 0)
        return HLD_OK;
    transcoder *t = calloc(1, sizeof *t);
    if (!t)
        return fail_memory(err);
    UErrorCode status = U_ZERO_ERROR;
    t->from = ucnv_open(encoding, &status);
    t->utf8 = ucnv_open("UTF-8", &status);
    ucnv_setToUCallBack(t->from, UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status)) {
        transcoder_close(t);
        return fail(err, HLD_ERR_ARGUMENT,
                    "\"%s\" is not a known encoding; try utf-8, utf-16le or windows-1252",
                    encoding);
    }
    t->pivot_read = t->pivot_written = t->pivot;
    *out = t;
    return HLD_OK;
}

void transcoder_close(transcoder *t)
{
    if (!t)
        return;
    ucnv_close(t->from);
    ucnv_close(t->utf8);
    free(t);
}

hld_status transcode(buffer *out, transcoder *t, slice bytes, bool last, hld_error *err)
{
    const char *source = bytes.at;
    UErrorCode status;
    do {
        size_t size = 2 * bytes.n + 64;
        char *room = buffer_room(out, size), *target = room;
        if (!room)
            return fail_memory(err);
        status = U_ZERO_ERROR;
        ucnv_convertEx(t->utf8, t->from, &target, room + size, &source, bytes.at + bytes.n,
                       t->pivot, &t->pivot_read, &t->pivot_written, t->pivot + COUNT_OF(t->pivot),
                       false, (UBool)last, &status);
        out->n += (size_t)(target - room);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    if (U_SUCCESS(status))
        return HLD_OK;
    status = U_ZERO_ERROR;
    return fail(err, HLD_ERR_INPUT, "not valid %s; name its encoding with --encoding",
                ucnv_getName(t->from, &status));
}

hld_status transcode_all(buffer *out, slice bytes, const char *encoding, hld_error *err)
{
    transcoder *t;
    TRY(transcoder_open(&t, encoding, err));
    if (!t) {
        buffer_add(out, bytes.at, bytes.n);
        return HLD_OK;
    }
    hld_status status = transcode(out, t, bytes, true, err);
    transcoder_close(t);
    return status;
}
