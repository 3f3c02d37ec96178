#include "pretrained/spacy/ids.h"

#include <string.h>

#include "text/ascii.h"

/* The names of spacy.symbols, in runs of consecutive numbers. */
/* clang-format off */
static const char *const flags[] = {
    "IS_ALPHA", "IS_ASCII", "IS_DIGIT", "IS_LOWER", "IS_PUNCT", "IS_SPACE", "IS_TITLE", "IS_UPPER",
    "LIKE_URL", "LIKE_NUM", "LIKE_EMAIL", "IS_STOP", "IS_OOV_DEPRECATED", "IS_BRACKET", "IS_QUOTE",
    "IS_LEFT_PUNCT", "IS_RIGHT_PUNCT", "IS_CURRENCY"};
static const char *const attributes[] = {
    "ID", "ORTH", "LOWER", "NORM", "SHAPE", "PREFIX", "SUFFIX", "LENGTH", "CLUSTER", "LEMMA",
    "POS", "TAG", "DEP", "ENT_IOB", "ENT_TYPE", "HEAD", "SENT_START", "SPACY", "PROB", "LANG",
    "ADJ", "ADP", "ADV", "AUX", "CONJ", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X", "EOL", "SPACE"};
static const char *const labels[] = {
    "PERSON", "NORP", "FACILITY", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART",
    "LANGUAGE", "LAW", "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL",
    "acomp", "advcl", "advmod", "agent", "amod", "appos", "attr", "aux", "auxpass", "cc", "ccomp",
    "complm", "conj", "cop", "csubj", "csubjpass", "dep", "det", "dobj", "expl", "hmod", "hyph",
    "infmod", "intj", "iobj", "mark", "meta", "neg", "nmod", "nn", "npadvmod", "nsubj",
    "nsubjpass", "num", "number", "oprd", "obj", "obl", "parataxis", "partmod", "pcomp", "pobj",
    "poss", "possessive", "preconj", "prep", "prt", "punct", "quantmod", "relcl", "rcmod", "root",
    "xcomp", "acl", "ENT_KB_ID", "MORPH", "ENT_ID", "IDX", "_"};
/* clang-format on */

#define FIRST_ATTRIBUTE 64

static const struct {
    const char *const *names;
    size_t count;
    uint64_t first_id;
} named_runs[] = {{flags, COUNT_OF(flags), 1},
                  {attributes, COUNT_OF(attributes), FIRST_ATTRIBUTE},
                  {labels, COUNT_OF(labels), 380}};

/* FLAG19 to FLAG63, and DEPRECATED001 to DEPRECATED276. */
static const struct {
    const char *stem;
    size_t n_digits;
    uint64_t first, last, first_id;
} numbered_runs[] = {{"FLAG", 2, 19, 63, 19}, {"DEPRECATED", 3, 1, 276, 104}};

/* The number in a string that is `stem` and then `n_digits` digits, or 0. */
static uint64_t number_after(slice string, const char *stem, size_t n_digits)
{
    size_t n_stem = strlen(stem);
    if (string.n != n_stem + n_digits || memcmp(string.at, stem, n_stem) != 0)
        return 0;
    uint64_t number = 0;
    for (size_t i = n_stem; i < string.n; i++) {
        if (!is_digit(string.at[i]))
            return 0;
        number = number * 10 + (uint64_t)(string.at[i] - '0');
    }
    return number;
}

/* 0 where the string is no symbol. */
static uint64_t symbol_id(slice string)
{
    for (size_t r = 0; r < COUNT_OF(named_runs); r++) {
        for (size_t i = 0; i < named_runs[r].count; i++) {
            const char *name = named_runs[r].names[i];
            if (name[0] == string.at[0] && slice_is(string, name))
                return named_runs[r].first_id + i;
        }
    }
    for (size_t r = 0; r < COUNT_OF(numbered_runs); r++) {
        uint64_t number = number_after(string, numbered_runs[r].stem, numbered_runs[r].n_digits);
        if (number >= numbered_runs[r].first && number <= numbered_runs[r].last)
            return numbered_runs[r].first_id + number - numbered_runs[r].first;
    }
    return 0;
}

const char *spacy_symbol_name(uint64_t id)
{
    return attributes[id - FIRST_ATTRIBUTE];
}

static uint64_t little_endian(slice bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.n; i++)
        value |= (uint64_t)(unsigned char)bytes.at[i] << (8 * i);
    return value;
}

/* Austin Appleby's MurmurHash64A, with the seed 1. */
static uint64_t murmur2(slice rest)
{
    const uint64_t factor = 0xC6A4A7935BD1E995u;
    const int shift = 47;
    uint64_t hash = 1 ^ (rest.n * factor);
    while (rest.n >= 8) {
        uint64_t block = little_endian(slice_cut(&rest, 8)) * factor;
        hash = (hash ^ ((block ^ (block >> shift)) * factor)) * factor;
    }
    if (rest.n > 0)
        hash = (hash ^ little_endian(rest)) * factor;
    hash = (hash ^ (hash >> shift)) * factor;
    return hash ^ (hash >> shift);
}

uint64_t spacy_string_id(slice string)
{
    if (string.n == 0)
        return 0;
    uint64_t symbol = symbol_id(string);
    return symbol ? symbol : murmur2(string);
}

static uint64_t avalanche(uint64_t x)
{
    x = (x ^ (x >> 33)) * 0xFF51AFD7ED558CCDu;
    x = (x ^ (x >> 33)) * 0xC4CEB9FE1A85EC53u;
    return x ^ (x >> 33);
}

/* His MurmurHash3 (x64, 128 bits) of the id's eight bytes. */
void spacy_embedding_keys(uint32_t keys[KEYS_PER_ID], uint64_t id, uint32_t seed)
{
    uint64_t block = id * 0x87C37B91114253D5u, start = seed ^ sizeof id;
    block = (block << 31 | block >> 33) * 0x4CF5AD432745937Fu;
    uint64_t sum = (block ^ start) + start, second = avalanche(sum + start);
    uint64_t low = avalanche(sum) + second, high = low + second;
    keys[0] = (uint32_t)low;
    keys[1] = (uint32_t)(low >> 32);
    keys[2] = (uint32_t)high;
    keys[3] = (uint32_t)(high >> 32);
}
