#include "text/normalise.h"

#include <string.h>

#include "base/error.h"
#include "text/ascii.h"
#include "text/characters.h"
#include "text/disguises.h"
#include "text/printable.h"

#define SOFT_HYPHEN 0xAD

/* Typography that a word processor applies or not, whoever wrote the text. 0 for anything else. */
static char plain_form(int32_t code_point)
{
    switch (code_point) {
    case 0x00B4: /* acute accent, typed for an apostrophe */
    case 0x02BC: /* modifier letter apostrophe */
    case 0x2018: /* single quotes */
    case 0x2019:
    case 0x201B:
    case 0x2032: /* prime */
        return '\'';
    case 0x00AB: /* guillemets */
    case 0x00BB:
    case 0x201C: /* double quotes */
    case 0x201D:
    case 0x201E:
    case 0x201F:
    case 0x2033: /* double prime */
        return '"';
    case 0x2010: /* hyphens */
    case 0x2011:
    case 0x2012: /* figure dash */
    case 0x2013: /* en dash */
    case 0x2212: /* minus */
        return '-';
    case 0x201A: /* a low quote, which passes for a comma */
        return ',';
    case 0x0085: /* next line */
    case 0x2028: /* line and paragraph separators */
    case 0x2029:
        return '\n';
    default:
        return 0;
    }
}

/* The marks that Chinese writers type in either width. 0 for anything else. */
static char narrow_form(int32_t code_point)
{
    switch (code_point) {
    case 0x3002: /* full stop */
    case 0xFF61:
        return '.';
    case 0x300C: /* corner brackets */
    case 0x300D:
        return '"';
    case 0x300E:
    case 0x300F:
        return '\'';
    default: /* NFKC would do the same for these, more slowly. */
        return (char)(code_point > 0xFF00 && code_point < 0xFF20 ? code_point - 0xFF00 + ' ' : 0);
    }
}

/* Characters that print as a space without being one. */
static bool is_false_space(int32_t code_point)
{
    return code_point == 0x2800 || code_point == 0x3164 || code_point == 0xFFA0 ||
           code_point == 0x115F || code_point == 0x1160;
}

/* Soft hyphens, a byte-order mark and the joiners of emoji and other scripts have honest uses. */
static bool is_hidden_character(const clean_text *clean, int32_t code_point)
{
    char before = (char)(clean->bytes.n > 0 ? clean->bytes.at[clean->bytes.n - 1] : '\n');
    bool zero_width = (code_point >= 0x200B && code_point <= 0x200D) ||
                      (code_point >= 0x2060 && code_point <= 0x2064) ||
                      (code_point == 0xFEFF && before != '\n' && before != '\r');
    return (zero_width && is_ascii(before)) || (code_point != SOFT_HYPHEN && is_letter(before));
}

static bool is_long_dash(int32_t code_point)
{
    return code_point == 0x2014 || code_point == 0x2015;
}

/* Each surveys the text when it is first asked. */
static bool hides_dotless_i(clean_text *clean)
{
    if (clean->dotless_i == NOT_SURVEYED)
        clean->dotless_i = dotless_i_is_disguise(clean->lookalikes.text) ? DISGUISE : HONEST;
    return clean->dotless_i == DISGUISE;
}

static bool hides_narrow_spaces(clean_text *clean)
{
    if (clean->narrow_spaces == NOT_SURVEYED)
        clean->narrow_spaces =
            narrow_spaces_split_words(clean->lookalikes.text, &clean->hyphens.known) ? DISGUISE
                                                                                     : HONEST;
    return clean->narrow_spaces == DISGUISE;
}

static bool is_plain(char c)
{
    return (c >= ' ' && c <= '~') || is_ascii_space(c);
}

/* Moves over printable ASCII and white space. */
static size_t skip_plain(slice text, size_t position)
{
    while ((position = skip_printable(text, position, "")) < text.n && is_plain(text.at[position]))
        position++;
    return position;
}

/* Extends a character that ends at `end` over the marks that NFKC may join to it. */
static size_t skip_joined(slice text, size_t start, size_t end)
{
    for (size_t next = end; next < text.n && !is_ascii(text.at[next]); end = next) {
        int32_t code_point = utf8_next(text, &next);
        if (code_point < 0 || next - start > NFKC_MAX_BYTES || !joins_previous(code_point) ||
            classify_character(code_point) == CHARACTER_INVISIBLE)
            break;
    }
    return end;
}

/* Appends the clean form of the character at `*start`, which ends at `*end`. Either may move
 * outward, where the character composes with its neighbours. */
static void clean_character(clean_text *clean, slice source, int32_t code_point, size_t *start,
                            size_t *end, bool follows_ascii)
{
    char plain = clean->by_characters ? narrow_form(code_point) : '\0';
    plain = plain ? plain : plain_form(code_point);
    character_class kind = plain ? CHARACTER_SYMBOL : classify_character(code_point);
    if (kind == CHARACTER_LETTER && code_point >= FIRST_FOREIGN_LETTER) {
        plain = lookalikes_undo(&clean->lookalikes, code_point, *start);
        clean->lookalike_letters += plain != 0;
    } else if (code_point == DOTLESS_I && hides_dotless_i(clean)) {
        plain = 'i';
        clean->lookalike_letters++;
    }
    if (plain) {
        buffer_putc(&clean->bytes, plain);
    } else if (is_long_dash(code_point)) {
        buffer_puts(&clean->bytes, "--");
    } else if (is_narrow_space(code_point) && hides_narrow_spaces(clean)) {
        clean->hidden_characters++;
    } else if (kind == CHARACTER_SPACE || is_false_space(code_point)) {
        buffer_putc(&clean->bytes, ' ');
        clean->hidden_characters += kind != CHARACTER_SPACE;
    } else if (kind == CHARACTER_INVISIBLE) {
        clean->hidden_characters += is_hidden_character(clean, code_point);
    } else {
        if (follows_ascii && joins_previous(code_point)) {
            --*start;
            clean->bytes.n--;
        }
        *end = skip_joined(source, *start, *end);
        nfkc_append(&clean->bytes, (slice){source.at + *start, *end - *start});
    }
}

static hld_status fail_encoding(slice source, size_t position, hld_error *err)
{
    if (source.at[position] == '\0')
        return fail(err, HLD_ERR_INPUT,
                    "a NUL character at byte %zu of the text; is it binary data, or UTF-16?",
                    position + 1);
    const unsigned char *at = (const unsigned char *)source.at + position;
    if (source.n - position > 2 && at[0] == 0xED && (at[1] & 0xE0) == 0xA0 &&
        (at[2] & 0xC0) == 0x80)
        return fail(err, HLD_ERR_INPUT, LONE_SURROGATE);
    return fail(err, HLD_ERR_INPUT,
                "not valid UTF-8 at byte %zu of the text (0x%02X); convert it, or name its "
                "encoding with --encoding",
                position + 1, *at);
}

hld_status check_utf8(slice text, hld_error *err)
{
    for (size_t start, end = 0; (start = end = skip_plain(text, end)) < text.n;)
        if (utf8_next(text, &end) <= 0)
            return fail_encoding(text, start, err);
    return HLD_OK;
}

/* Appends the clean form of the source from `first` on. */
static hld_status clean_stretch(clean_text *clean, slice source, size_t first, hld_error *err)
{
    buffer *out = &clean->bytes;
    for (size_t end = first; end < source.n;) {
        size_t start = skip_plain(source, end);
        size_t after_ascii = start;
        for (size_t n; (n = common_ideograph_length(source.at + start, source.n - start)) > 0;)
            start += n;
        bool follows_ascii = start > end && start == after_ascii;
        buffer_add(out, source.at + end, start - end);
        if (start == source.n || out->failed)
            break;
        end = start;
        if (is_plain(source.at[start]))
            continue;
        int32_t code_point = utf8_next(source, &end);
        if (code_point <= 0)
            return fail_encoding(source, start, err);

        size_t shift = out->n - start; /* May wrap, and unwraps below. */
        clean_character(clean, source, code_point, &start, &end, follows_ascii);
        size_t clean_start = start + shift;
        if (out->failed || (out->n - clean_start == end - start &&
                            memcmp(out->at + clean_start, source.at + start, end - start) == 0))
            continue;
        text_edit edit = {(uint32_t)clean_start, (uint32_t)out->n, (uint32_t)start, (uint32_t)end};
        if (!array_push(&clean->edits, edit))
            return fail_memory(err);
    }
    return HLD_OK;
}

/* Text that was copied out of JSON or a program spells its line breaks "\n". Each becomes white
 * space of the same length. TeX's "\nu" and "\ref" go on in lower case, and follow no word. */
static void unescape_line_breaks(char *text, size_t n)
{
    const char *after_escape = nullptr;
    for (char *at = text; (at = memchr(at, '\\', n - (size_t)(at - text))) != nullptr; at++) {
        bool follows_break = at == after_escape;
        bool follows_word = at > text && (is_lower(at[-1]) || strchr(".,;!?\"", at[-1]));
        bool breaks_line = at[1] == 'n' && (!is_lower(at[2]) || follows_break || follows_word);
        if (!breaks_line && !(at[1] == 'r' && at[2] == '\\') && !(at[1] == 't' && follows_break))
            continue;
        at[0] = ' ';
        at[1] = breaks_line ? '\n' : ' ';
        after_escape = at + 2;
    }
}

hld_status normalise(clean_text *clean, slice source, hld_error *err)
{
    if (source.n > HLD_MAX_TEXT_BYTES)
        return fail(err, HLD_ERR_INPUT, "the text is over the limit of %zu MiB; split it",
                    HLD_MAX_TEXT_BYTES >> 20);
    buffer *out = &clean->bytes;
    out->n = clean->edits.n = clean->hidden_characters = clean->lookalike_letters = 0;
    out->failed = false;
    clean->dotless_i = clean->narrow_spaces = NOT_SURVEYED;
    lookalikes_start(&clean->lookalikes, source);

    if (!find_word_breaks(&clean->hyphens, source))
        return fail_memory(err);
    size_t first = 0;
    for (size_t i = 0; i < clean->hyphens.breaks.n; i++) {
        const word_break *b = &clean->hyphens.breaks.at[i];
        if (b->kind != BREAK_IN_WORD)
            continue;
        TRY(clean_stretch(clean, (slice){source.at, b->hyphen}, first, err));
        first = b->resume;
        text_edit edit = {(uint32_t)out->n, (uint32_t)out->n, (uint32_t)b->hyphen, (uint32_t)first};
        if (!array_push(&clean->edits, edit))
            return fail_memory(err);
    }
    TRY(clean_stretch(clean, source, first, err));

    char *padding = buffer_room(out, CLEAN_PADDING);
    if (!padding || clean->lookalikes.failed)
        return fail_memory(err);
    memset(padding, 0, CLEAN_PADDING);
    unescape_line_breaks(out->at, out->n);
    return HLD_OK;
}

/* The bytes of the source that gave one clean byte. */
static hld_token source_of_byte(const clean_text *clean, size_t position)
{
    size_t low = 0, high = clean->edits.n;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (clean->edits.at[middle].clean_start <= position)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0) {
        const text_edit *edit = &clean->edits.at[low - 1];
        if (position < edit->clean_end)
            return (hld_token){edit->source_start, edit->source_end};
        position = position - edit->clean_end + edit->source_end;
    }
    return (hld_token){position, position + 1};
}

hld_token source_range(const clean_text *clean, size_t start, size_t end)
{
    return (hld_token){source_of_byte(clean, start).start, source_of_byte(clean, end - 1).end};
}

void clean_text_free(clean_text *clean)
{
    buffer_free(&clean->bytes);
    free(clean->edits.at);
    lookalikes_free(&clean->lookalikes);
    hyphen_finder_free(&clean->hyphens);
}
