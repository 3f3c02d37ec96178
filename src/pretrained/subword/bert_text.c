/* The library's tables are of several ages: its categories are Unicode 8's, and its decompositions
 * Unicode 9's. */
#include "pretrained/subword/bert_text.h"

#include "text/ascii.h"
#include "text/properties.h"
#include "text/unicode.h"

#define CAPITAL_I_WITH_DOT 0x130
#define DOT_ABOVE 0x307

/* BERT's own list. The library has 0x2B920 where the block starts at 0x2B820. */
static bool is_ideograph(int32_t c)
{
    static const int32_t blocks[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                        {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                        {0x2F800, 0x2FA1F}};
    for (size_t i = 0; i < COUNT_OF(blocks) && c >= blocks[i][0]; i++)
        if (c <= blocks[i][1])
            return true;
    return false;
}

static bool is_dropped(int32_t c)
{
    return c == REPLACEMENT_CHARACTER ||
           (c != '\t' && c != '\n' && c != '\r' && category_in_unicode_8(c) == CATEGORY_CONTROL);
}

typedef struct {
    normal_text *text;
    waiting_marks *marks;
} bert_text;

static void add(bert_text *out, int32_t c, uint32_t origin)
{
    normal_text_add_character(out->text, c, origin);
}

static void add_in_case(bert_text *out, int32_t c, uint32_t origin, bool lower)
{
    /* Unicode 16 gave capitals to two old letters, and ICU may be older. */
    int32_t small = c == 0xA7CB ? 0x264 : c == 0xA7DC ? 0x19B : lower_case(c);
    add(out, lower ? small : c, origin);
    if (lower && c == CAPITAL_I_WITH_DOT)
        add(out, DOT_ABOVE, origin);
}

static int by_order(const void *a, const void *b)
{
    const waiting_mark *x = a, *y = b;
    return (x->order > y->order) - (x->order < y->order);
}

/* NFD sorts a run of marks. Their origins stay in the text's order. */
static void add_marks(bert_text *out)
{
    waiting_mark *marks = out->marks->at;
    size_t n = out->marks->n, first = out->text->origins.n;
    if (n == 0)
        return;
    uint32_t first_origin = marks[0].origin, last_origin = marks[n - 1].origin;
    qsort(marks, n, sizeof *marks, by_order);
    for (size_t i = 0; i < n; i++)
        add(out, marks[i].code_point, last_origin);
    if (!out->text->bytes.failed)
        out->text->origins.at[first] = first_origin;
    out->marks->n = 0;
}

static void add_without_accents(bert_text *out, int32_t c, uint32_t origin, bool lower)
{
    int32_t parts[MAX_DECOMPOSITION];
    size_t n_parts = decompose_in_unicode_9(parts, c);
    for (size_t i = 0; i < n_parts; i++) {
        uint64_t class = combining_class_in_unicode_9(parts[i]);
        if (class == 0)
            add_marks(out);
        if (category_in_unicode_8(parts[i]) == CATEGORY_ACCENT)
            continue;
        waiting_mark mark = {class << 32 | out->marks->n, parts[i], origin};
        if (class == 0)
            add_in_case(out, parts[i], origin, lower);
        else if (!array_push(out->marks, mark))
            out->text->bytes.failed = true;
    }
}

static void add_character(bert_text *out, int32_t c, uint32_t origin, bert_rules rules)
{
    if (rules.clean && is_dropped(c))
        return;
    if (rules.clean && has_white_space_property(c))
        c = ' ';
    bool spaced = rules.space_ideographs && is_ideograph(c);
    if (spaced) {
        add_marks(out);
        add(out, ' ', origin);
    }
    if (rules.strip_accents)
        add_without_accents(out, c, origin, rules.lower);
    else
        add_in_case(out, c, origin, rules.lower);
    if (spaced)
        add(out, ' ', origin);
}

/* Adds the printable ASCII from `start` on, and returns where it ends. */
static size_t add_ascii(bert_text *out, slice text, size_t start, bool lower)
{
    size_t end = start;
    while (end < text.n && text.at[end] >= ' ' && text.at[end] <= '~')
        end++;
    if (end == start)
        return end;
    add_marks(out);
    buffer *bytes = &out->text->bytes;
    size_t first = bytes->n;
    normal_text_add_ascii(out->text, (slice){text.at + start, end - start}, start);
    for (size_t i = first; lower && i < bytes->n; i++)
        if (is_upper(bytes->at[i]))
            bytes->at[i] = to_lower(bytes->at[i]);
    return end;
}

void bert_normalise(normal_text *out, waiting_marks *scratch, slice text, bert_rules rules)
{
    bert_text both = {out, scratch};
    for (size_t at = 0; (at = add_ascii(&both, text, at, rules.lower)) < text.n;) {
        uint32_t origin = (uint32_t)at;
        int32_t c = utf8_next(text, &at);
        add_character(&both, c < 0 ? REPLACEMENT_CHARACTER : c, origin, rules);
    }
    add_marks(&both);
}

typedef enum {
    IN_WORD,
    BETWEEN_WORDS,
    OWN_WORD
} role;

/* Of the character at `*at`, which it moves past. ASCII's symbols count as punctuation. */
static inline role next_role(slice text, size_t *at)
{
    char byte = text.at[*at];
    if (is_ascii(byte)) {
        ++*at;
        if (is_alphanumeric(byte))
            return IN_WORD;
        if (is_ascii_space(byte))
            return BETWEEN_WORDS;
        return byte > ' ' && byte <= '~' ? OWN_WORD : IN_WORD;
    }
    int32_t c = utf8_next(text, at);
    if (has_white_space_property(c))
        return BETWEEN_WORDS;
    return category_in_unicode_8(c) == CATEGORY_PUNCTUATION ? OWN_WORD : IN_WORD;
}

slice bert_take_word(slice *rest)
{
    size_t start = 0, end = 0;
    role first = BETWEEN_WORDS;
    while (end < rest->n && (first = next_role(*rest, &end)) == BETWEEN_WORDS)
        start = end;
    for (size_t at = end; first == IN_WORD && at < rest->n && next_role(*rest, &at) == IN_WORD;)
        end = at;
    return (slice){slice_cut(rest, end).at + start, end - start};
}
