#include "annotate/spelling.h"

#include <string.h>

#include "base/hash.h"

/* Longer words are known by their first letters. */
#define MAX_LETTERS 32

typedef struct {
    uint32_t lower[MAX_LETTERS]; /* Code points, with every digit as 0. */
    size_t n;
    uint32_t form, shape;
    token_kind kind;
} spelling;

/* A character's class is "a" for a small letter, "A" for a capital, "0" for a digit, "?" for any
 * other outside ASCII, and otherwise the character itself. */
static token_kind kind_of_first(uint32_t letter_class)
{
    if (letter_class == 'a' || letter_class == 'A')
        return letter_class == 'a' ? KIND_LOWER_CASE : KIND_CAPITALISED;
    if (letter_class == '0')
        return KIND_NUMBER;
    return strchr("{}[]<>=|\\/@#^~+&", (int)letter_class) ? KIND_SYMBOL : KIND_PUNCTUATION;
}

static bool makes_identifier(token_kind kind, uint32_t class_before, uint32_t letter_class)
{
    return kind <= KIND_CAPITALISED && (letter_class == '_' || letter_class == '0' ||
                                        (class_before == 'a' && letter_class == 'A'));
}

static void spell(spelling *s, slice word)
{
    uint32_t class_before = 0;
    s->n = s->form = s->shape = 0;
    s->kind = KIND_PUNCTUATION;
    for (size_t position = 0; position < word.n && s->n < MAX_LETTERS;) {
        int32_t c = (unsigned char)word.at[position], lower;
        uint32_t letter_class;
        if (c >= 0x80) {
            c = utf8_next(word, &position);
            lower = lower_case(c);
            character_class kind = classify_character(c);
            bool is_letter = kind == CHARACTER_LETTER || kind == CHARACTER_IDEOGRAPH;
            letter_class = lower != c ? 'A' : is_letter ? 'a' : '?';
        } else {
            position++;
            c = c >= '0' && c <= '9' ? '0' : c;
            lower = c >= 'A' && c <= 'Z' ? c | 0x20 : c;
            letter_class = lower != c ? 'A' : c >= 'a' && c <= 'z' ? 'a' : (uint32_t)c;
        }
        if (s->n == 0)
            s->kind = kind_of_first(letter_class);
        else if (makes_identifier(s->kind, class_before, letter_class))
            s->kind = KIND_IDENTIFIER;
        /* A run of one class counts once, except at the start: "A", "AA", "Aa", "00.0". */
        if (letter_class != class_before || s->n == 1)
            s->shape = hash_mix(s->shape, letter_class);
        class_before = letter_class;
        s->form = hash_mix(s->form, (uint32_t)c);
        s->lower[s->n++] = (uint32_t)lower;
    }
}

static uint32_t hash_letters(const uint32_t *letters, size_t n)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < n; i++)
        hash = hash_mix(hash, letters[i]);
    return hash;
}

static uint32_t hash_suffix(const spelling *s, size_t length)
{
    size_t n = MIN(length, s->n);
    return hash_letters(s->lower + s->n - n, n);
}

uint32_t lower_case_hash(slice word)
{
    spelling s;
    spell(&s, word);
    return hash_letters(s.lower, s.n);
}

static void annotate_words(const void *, passage *words)
{
    for (size_t i = 0; i < words->n; i++) {
        spelling s;
        spell(&s, token_text(words->text, words->tokens[i]));
        stream_of(words, STREAM_FORM)[i] = s.form;
        stream_of(words, STREAM_LOWER)[i] = hash_letters(s.lower, s.n);
        stream_of(words, STREAM_SHAPE)[i] = s.shape;
        stream_of(words, STREAM_PREFIX)[i] = hash_letters(s.lower, MIN(s.n, 3));
        stream_of(words, STREAM_SUFFIX2)[i] = hash_suffix(&s, 2);
        stream_of(words, STREAM_SUFFIX3)[i] = hash_suffix(&s, 3);
        stream_of(words, STREAM_SUFFIX4)[i] = hash_suffix(&s, 4);
        stream_of(words, STREAM_KIND)[i] = s.kind;
    }
}

const annotator_kind spelling_annotator = {.name = "spelling", .annotate_words = annotate_words};
