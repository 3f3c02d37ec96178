#include "pretrained/spacy/lexicon.h"

#include "pretrained/spacy/ids.h"
#include "text/python_str.h"
#include "text/unicode.h"

#define SUFFIX_CHARACTERS 3
#define LONG_WORD_CHARACTERS 100
#define MAX_SHAPE_REPEATS 4

/* Norms that spaCy has in its code, not in the folder: each norm, then the words that take it. */
static const char *const base_norms[] = {"'s 'S ’s ’S",
                                         "' ’ ‘ ´ `",
                                         "\" ” “ '' `` ´´ „ » « ‘‘ ’’",
                                         "? ？",
                                         "! ！",
                                         ", ，",
                                         "; ；",
                                         ": ：",
                                         ". 。 ।",
                                         "... …",
                                         "- — – -- --- ——",
                                         "$ € £ ¥ ฿ US$ C$ A$ ₺ ₹ ৳ ₩ Mex$ ₣ E£"};

lexical_attribute lexical_attribute_named(slice name)
{
    static const char *const names[N_LEXICAL_ATTRIBUTES] = {"ORTH",   "LOWER", "NORM",  "PREFIX",
                                                            "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"};
    lexical_attribute a = 0;
    while (a < N_LEXICAL_ATTRIBUTES && !slice_is_any_case(name, names[a]))
        a++;
    return a;
}

static int compare_entries(const void *a, const void *b)
{
    uint64_t x = ((const norm_entry *)a)->word, y = ((const norm_entry *)b)->word;
    return (x > y) - (x < y);
}

static bool list_base_norms(lexicon *lex)
{
    for (size_t i = 0; i < COUNT_OF(base_norms); i++) {
        slice rest = slice_of(base_norms[i]);
        norm_entry entry = {.norm = spacy_string_id(slice_take(&rest, ' '))};
        while (rest.n > 0) {
            entry.word = spacy_string_id(slice_take(&rest, ' '));
            if (!array_push(&lex->base_norms, entry))
                return false;
        }
    }
    qsort(lex->base_norms.at, lex->base_norms.n, sizeof(norm_entry), compare_entries);
    return true;
}

hld_status lexicon_read(lexicon *lex, spacy_folder *f)
{
    packed tables = nullptr;
    TRY(folder_read_packed(&tables, f, "vocab/lookups.bin"));
    if (!packed_is_map(tables))
        return fail_damaged(f, "it holds no tables");
    packed table = packed_member(tables, "lexeme_norm");
    size_t n = packed_length(table);
    if (!list_base_norms(lex) || !array_resize(&lex->norms, n))
        return fail_memory(f->err);
    for (size_t i = 0; i < n; i++) {
        slice norm = packed_bytes(packed_item(table, i));
        if (!norm.at)
            return fail_damaged(f, "a word's norm is not text");
        lex->norms.at[i] =
            (norm_entry){packed_integer(packed_key(table, i), 0), spacy_string_id(norm)};
    }
    if (n > 0)
        qsort(lex->norms.at, n, sizeof(norm_entry), compare_entries);
    return HLD_OK;
}

void lexicon_free(lexicon *lex)
{
    free(lex->norms.at);
    free(lex->base_norms.at);
}

static uint64_t lower_id(slice text, buffer *scratch)
{
    python_lower(scratch, text);
    return spacy_string_id(buffer_slice(scratch));
}

static const norm_entry *find_norm(const norm_entry *entries, size_t n, uint64_t word)
{
    const norm_entry wanted = {.word = word};
    return n > 0 ? bsearch(&wanted, entries, n, sizeof wanted, compare_entries) : nullptr;
}

static uint64_t norm_id(const lexicon *lex, slice text, buffer *scratch)
{
    uint64_t word = spacy_string_id(text);
    const norm_entry *found = find_norm(lex->norms.at, lex->norms.n, word);
    if (!found)
        found = find_norm(lex->base_norms.at, lex->base_norms.n, word);
    return found ? found->norm : lower_id(text, scratch);
}

/* "Hello-2024" has the shape "Xxxxx-dddd". */
static uint64_t shape_id(slice text, buffer *scratch)
{
    if (utf8_length(text) >= LONG_WORD_CHARACTERS)
        return spacy_string_id(slice_of("LONG"));
    int32_t previous = -1;
    for (size_t at = 0, repeats = 0; at < text.n;) {
        int32_t c = utf8_next(text, &at);
        if (python_isalpha(c))
            c = python_isupper(c) ? 'X' : 'x';
        else if (python_isdigit(c))
            c = 'd';
        repeats = c == previous ? repeats + 1 : 1;
        previous = c;
        if (repeats <= MAX_SHAPE_REPEATS)
            utf8_append(scratch, c);
    }
    return spacy_string_id(buffer_slice(scratch));
}

static slice first_character(slice text)
{
    size_t end = 0;
    utf8_next(text, &end);
    return (slice){text.at, end};
}

static slice last_characters(slice text, size_t count)
{
    size_t start = text.n;
    while (count-- > 0 && start > 0)
        utf8_previous(text, &start);
    return (slice){text.at + start, text.n - start};
}

uint64_t lexicon_id(const lexicon *lex, lexical_attribute attribute, const split_text *s, size_t i,
                    buffer *scratch)
{
    const spacy_word *word = &s->words[i];
    slice text = word_text(s->text.at, word);
    scratch->n = 0;
    switch (attribute) {
    case LEXICAL_LOWER:
        return lower_id(text, scratch);
    case LEXICAL_NORM:
        return word->norm ? word->norm : norm_id(lex, text, scratch);
    case LEXICAL_PREFIX:
        return spacy_string_id(first_character(text));
    case LEXICAL_SUFFIX:
        return spacy_string_id(last_characters(text, SUFFIX_CHARACTERS));
    case LEXICAL_SHAPE:
        return shape_id(text, scratch);
    case LEXICAL_SPACY:
        return space_follows(s, i);
    case LEXICAL_IS_SPACE:
        return word->is_space;
    default:
        return spacy_string_id(text);
    }
}
