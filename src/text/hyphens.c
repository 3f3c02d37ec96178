#include "text/hyphens.h"

#include <string.h>

#include "text/ascii.h"

#define MAX_PIECE_BYTES (MAX_KNOWN_WORD_BYTES / 2)

/* Compounds alone break about one line in a hundred. */
#define BYTES_PER_BREAK_IN_HYPHENATED_TEXT 1500
#define FEWEST_BREAKS_FOR_A_HABIT 3

static const char endings[] =
    "ing|ings|tion|tions|sion|sions|tional|ment|ments|ness|ity|ities|ly|"
    "ed|er|ers|ance|ence|ous|ive|tive|tives|ture|tures|ble|cal|cally|ally";
static const char compound_heads[] = "self|well|non|half|long|short|high|low|ever|cross|socio|full";
static const char compound_tails[] = "based|term|known|related|driven|making|scale|specific|level|"
                                     "oriented|free|world|time|century|year|old|quality|edge|depth";

/* A letter, or a byte of one in a Latin, Greek or Cyrillic word. */
static bool is_word_byte(slice text, size_t i)
{
    unsigned char lead = (unsigned char)text.at[i];
    if ((lead & 0xC0) == 0x80 && i > 0)
        lead = (unsigned char)text.at[i - 1];
    return is_letter(text.at[i]) || (lead >= 0xC3 && lead <= 0xD3);
}

static slice piece_before(slice text, size_t end)
{
    size_t start = end;
    while (start > 0 && end - start < MAX_PIECE_BYTES && is_word_byte(text, start - 1))
        start--;
    return (slice){text.at + start, end - start};
}

static slice piece_after(slice text, size_t start)
{
    size_t end = start;
    while (end < text.n && end - start < MAX_PIECE_BYTES && is_word_byte(text, end))
        end++;
    return (slice){text.at + start, end - start};
}

/* The length of the hyphen that ends at `end`: ASCII's, the soft one, or U+2010. */
static size_t hyphen_length(const char *text, size_t end)
{
    if (end > 1 && text[end - 1] == '-')
        return 1;
    if (end > 2 && memcmp(text + end - 2, "\xC2\xAD", 2) == 0)
        return 2;
    return end > 3 && memcmp(text + end - 3, "\xE2\x80\x90", 3) == 0 ? 3 : 0;
}

static bool list_breaks(hyphen_finder *f, slice text)
{
    f->breaks.n = 0;
    for (size_t resume = 0; resume < text.n;) {
        const char *newline = memchr(text.at + resume, '\n', text.n - resume);
        if (!newline)
            break;
        size_t end = resume = (size_t)(newline - text.at);
        while (end > 0 && is_blank(text.at[end - 1]))
            end--;
        while (resume < text.n && is_blank(text.at[resume]))
            resume++;
        size_t n = hyphen_length(text.at, end);
        if (n == 0 || resume == text.n || !is_word_byte(text, end - n - 1) ||
            !is_word_byte(text, resume))
            continue;
        /* "Anglo-Saxon", unless the word is in capitals throughout. */
        bool new_name = is_upper(text.at[resume]) && !is_upper(text.at[end - n - 1]);
        word_break found = {end - n, end, resume,
                            n == 2     ? BREAK_IN_WORD
                            : new_name ? BREAK_IN_COMPOUND
                                       : BREAK_UNKNOWN};
        if (!array_push(&f->breaks, found))
            return false;
    }
    return true;
}

static uint64_t hash_compound(slice head, slice tail)
{
    return hash_any_case(hash_any_case(hash_any_case(0, head), slice_of("-")), tail);
}

/* Every word and compound of the text but the broken ones. */
static bool list_words(hyphen_finder *f, slice text)
{
    const word_break *next = f->breaks.at, *last = next + f->breaks.n;
    f->words.n = 0;
    for (size_t i = 0; i < text.n; i++) {
        slice word = piece_after(text, i);
        if (word.n == 0)
            continue;
        while (next < last && next->resume < i)
            next++;
        bool broken = next < last && (next->resume == i || next->hyphen == i + word.n);
        if (!broken && !array_push(&f->words, hash_any_case(0, word)))
            return false;
        if (i > 1 && text.at[i - 1] == '-' &&
            !array_push(&f->words, hash_compound(piece_before(text, i - 1), word)))
            return false;
        i += word.n - 1;
    }
    hash_list_sort(&f->words);
    return true;
}

static bool is_word(const hyphen_finder *f, slice piece)
{
    return hash_list_has(&f->words, hash_any_case(0, piece)) ||
           vocabulary_has(&f->known, piece, slice_of(""));
}

static break_kind judge(const hyphen_finder *f, slice head, slice tail)
{
    if (hash_list_has(&f->words, hash_compound(head, tail)))
        return BREAK_IN_COMPOUND;
    if (hash_list_has(&f->words, hash_any_case(hash_any_case(0, head), tail)) ||
        is_listed(tail, endings))
        return BREAK_IN_WORD;
    bool two_words = is_word(f, head) && is_word(f, tail);
    if (vocabulary_has(&f->known, head, tail))
        return two_words ? BREAK_UNKNOWN : BREAK_IN_WORD;
    if (is_listed(tail, "and|or"))
        return BREAK_SUSPENDED;
    if (two_words || is_listed(head, compound_heads) || is_listed(tail, compound_tails))
        return BREAK_IN_COMPOUND;
    return BREAK_UNKNOWN;
}

bool find_word_breaks(hyphen_finder *f, slice text)
{
    if (!list_breaks(f, text) || (f->breaks.n > 0 && !list_words(f, text)))
        return false;
    size_t counts[BREAK_UNKNOWN + 1] = {};
    for (size_t i = 0; i < f->breaks.n; i++) {
        word_break *b = &f->breaks.at[i];
        if (b->kind == BREAK_UNKNOWN)
            b->kind = judge(f, piece_before(text, b->hyphen), piece_after(text, b->resume));
        counts[b->kind]++;
    }
    /* The doubtful ones follow the habit of whatever set the text. */
    size_t n_doubtful = counts[BREAK_UNKNOWN];
    bool hyphenates =
        counts[BREAK_IN_WORD] > counts[BREAK_IN_COMPOUND] ||
        (!f->known.has && counts[BREAK_IN_WORD] > 0 && n_doubtful >= FEWEST_BREAKS_FOR_A_HABIT &&
         n_doubtful > text.n / BYTES_PER_BREAK_IN_HYPHENATED_TEXT);
    for (size_t i = 0; hyphenates && i < f->breaks.n; i++)
        if (f->breaks.at[i].kind == BREAK_UNKNOWN)
            f->breaks.at[i].kind = BREAK_IN_WORD;
    return true;
}

void hyphen_finder_free(hyphen_finder *f)
{
    free(f->breaks.at);
    free(f->words.at);
}
