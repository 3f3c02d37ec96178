/* Rough words, for what comes before the tokeniser or without it. */
#ifndef HLD_TEXT_WORDS_H
#define HLD_TEXT_WORDS_H

#include <stdint.h>

#include "base/array.h"

/* Takes the next run of bytes between blanks; empty after the last. */
slice take_word(slice *rest);

/* The runs between blanks that hold a letter or a digit. */
size_t count_rough_words(slice text);

/* The same, and one more for every two Chinese characters. */
size_t count_words_of_any_script(slice text);

/* Whether the word, in any letter case, is one of a list that "|" separates. */
bool is_listed(slice word, const char *list);

/* Folds more bytes into a hash, with ASCII letters in lower case. Start from 0. */
uint64_t hash_any_case(uint64_t hash, slice bytes);

#define MAX_KNOWN_WORD_BYTES ((size_t)80)

/* A model's words. A zeroed one has none. */
typedef struct {
    bool (*has)(void *context, slice word); /* Several NULs follow the word. */
    void *context;
} vocabulary;

/* Whether it has the word that two pieces make, of MAX_KNOWN_WORD_BYTES at most. */
bool vocabulary_has(const vocabulary *words, slice head, slice tail);

/* Push the hashes, sort once, then look them up. */
typedef ARRAY(uint64_t) hash_list;
void hash_list_sort(hash_list *list);
bool hash_list_has(const hash_list *list, uint64_t hash);

#endif
