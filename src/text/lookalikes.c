#include "text/lookalikes.h"

#define LAST_PHONETIC_LETTER 0x2AF
#define FIRST_ACCENT 0x300
#define FIRST_GREEK_LETTER 0x370
#define GREEK_SMALL_OMICRON 0x3BF

typedef enum {
    WORD_LATIN,
    WORD_FOREIGN,  /* Has a letter that passes for no Latin one. */
    WORD_DOUBTFUL, /* Look-alikes only, or a Greek symbol on a Latin stem as in science. */
    WORD_DISGUISED /* Latin letters mixed with look-alikes. */
} word_kind;

static char lookalike_of(lookalikes *l, int32_t code_point)
{
    size_t cell = (size_t)code_point % LOOKALIKE_MEMO_SIZE;
    if (l->memo[cell].code_point != code_point) {
        if (!l->table && !(l->table = confusables_open())) {
            l->failed = true;
            return 0;
        }
        l->memo[cell].code_point = code_point;
        l->memo[cell].ascii = ascii_lookalike(l->table, code_point);
    }
    return l->memo[cell].ascii;
}

static bool is_in_word(int32_t code_point)
{
    if (code_point < 0)
        return false;
    character_class kind = classify_character(code_point);
    return kind == CHARACTER_LETTER || kind == CHARACTER_INVISIBLE;
}

/* Accents too, but not the phonetic letters, which no ordinary word has. */
static bool is_ordinary_latin(int32_t c)
{
    return c < FIRST_FOREIGN_LETTER ||
           (c > LAST_PHONETIC_LETTER && (c < FIRST_GREEK_LETTER || is_latin(c)));
}

static bool is_greek_symbol(int32_t code_point)
{
    return is_greek(code_point) && lower_case(code_point) == code_point &&
           code_point != GREEK_SMALL_OMICRON;
}

/* Judges the word that starts at `*position`, and moves to its end. */
static word_kind judge_word(lookalikes *l, size_t *position)
{
    bool latin = false, foreign = false, lookalike = false, symbol = false, mixed = false;
    for (size_t next = *position; next < l->text.n; *position = next) {
        int32_t c = utf8_next(l->text, &next);
        if (!is_in_word(c))
            break;
        /* An accent belongs to no script: a Greek symbol with a hat is still a symbol. */
        if (classify_character(c) == CHARACTER_INVISIBLE ||
            (c >= FIRST_ACCENT && c < FIRST_GREEK_LETTER))
            continue;
        if (is_ordinary_latin(c)) {
            /* Inside a lower-case word, even a Greek symbol is a disguise. */
            mixed |= latin && symbol && c == lower_case(c);
            latin = true;
        } else if (!lookalike_of(l, c)) {
            foreign = true;
        } else if (is_greek_symbol(c)) {
            symbol = true;
        } else {
            lookalike = true;
        }
    }
    if (foreign)
        return WORD_FOREIGN;
    if (mixed || (latin && lookalike))
        return WORD_DISGUISED;
    return lookalike || symbol ? WORD_DOUBTFUL : WORD_LATIN;
}

/* Doubtful words go with the majority of the text's other words that are not plain Latin. */
static bool text_is_disguised(lookalikes *l)
{
    if (!l->surveyed) {
        size_t counts[WORD_DISGUISED + 1] = {};
        for (size_t position = 0; position < l->text.n;) {
            counts[judge_word(l, &position)]++;
            if (position < l->text.n)
                utf8_next(l->text, &position);
        }
        l->text_is_disguised = counts[WORD_DISGUISED] > counts[WORD_FOREIGN];
        l->surveyed = true;
    }
    return l->text_is_disguised;
}

void lookalikes_start(lookalikes *l, slice text)
{
    l->text = text;
    l->surveyed = l->failed = false;
    l->word_end = 0;
}

char lookalikes_undo(lookalikes *l, int32_t code_point, size_t position)
{
    char ascii = lookalike_of(l, code_point);
    if (!ascii || is_ordinary_latin(code_point))
        return 0;
    if (position >= l->word_end) {
        for (size_t before = position; before > 0 && is_in_word(utf8_previous(l->text, &before));)
            position = before;
        word_kind kind = judge_word(l, &position);
        l->word_end = position;
        l->word_is_disguised =
            kind == WORD_DISGUISED || (kind == WORD_DOUBTFUL && text_is_disguised(l));
    }
    if (!l->word_is_disguised)
        return 0;
    return ascii;
}

void lookalikes_free(lookalikes *l)
{
    confusables_close(l->table);
}
