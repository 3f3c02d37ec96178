#include "text/words.h"

#include <string.h>

#include "text/ascii.h"
#include "text/characters.h"

#define FNV_PRIME 0x100000001B3u
#define WORD_PADDING 16

slice take_word(slice *rest)
{
    size_t start = 0;
    while (start < rest->n && is_blank(rest->at[start]))
        start++;
    size_t end = start;
    while (end < rest->n && !is_blank(rest->at[end]))
        end++;
    slice_cut(rest, start);
    return slice_cut(rest, end - start);
}

size_t count_rough_words(slice text)
{
    size_t n = 0;
    bool counted = false;
    for (size_t i = 0; i < text.n; i++) {
        /* 0xE2 opens the dashes, quotes and bullets; a higher or lower lead byte, a letter. */
        unsigned char byte = (unsigned char)text.at[i];
        bool solid = is_alphanumeric(text.at[i]) || (byte > 0xC2 && byte != 0xE2);
        n += solid && !counted;
        counted = (counted || solid) && !is_blank(text.at[i]);
    }
    return n;
}

size_t count_words_of_any_script(slice text)
{
    return count_rough_words(text) + count_characters(text) / 2;
}

bool is_listed(slice word, const char *list)
{
    for (const char *end; *list; list = end + 1) {
        size_t n = 0;
        for (end = list;
             *end && *end != '|' && n < word.n && to_lower(word.at[n]) == to_lower(*end); end++)
            n++;
        if (n == word.n && (!*end || *end == '|'))
            return true;
        if (!(end = strchr(end, '|')))
            break;
    }
    return false;
}

uint64_t hash_any_case(uint64_t hash, slice bytes)
{
    for (size_t i = 0; i < bytes.n; i++)
        hash =
            (hash ^ (unsigned char)(is_upper(bytes.at[i]) ? to_lower(bytes.at[i]) : bytes.at[i])) *
            FNV_PRIME;
    return hash;
}

bool vocabulary_has(const vocabulary *words, slice head, slice tail)
{
    char word[MAX_KNOWN_WORD_BYTES + WORD_PADDING] = {};
    memcpy(word, head.at, head.n);
    memcpy(word + head.n, tail.at, tail.n);
    return words->has && words->has(words->context, (slice){word, head.n + tail.n});
}

static int compare_hashes(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void hash_list_sort(hash_list *list)
{
    if (list->n > 0)
        qsort(list->at, list->n, sizeof *list->at, compare_hashes);
}

bool hash_list_has(const hash_list *list, uint64_t hash)
{
    return list->n > 0 && bsearch(&hash, list->at, list->n, sizeof *list->at, compare_hashes);
}
