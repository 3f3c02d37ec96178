/* Sentences, found from punctuation alone so that rewrapping a text does not move them. */
#ifndef HLD_TEXT_SENTENCES_H
#define HLD_TEXT_SENTENCES_H

#include "text/tokenise.h"

/* Sets TOKEN_STARTS_SENTENCE. tokens: [n] */
void mark_sentences(token *tokens, const char *clean_bytes, size_t n);

/* Where the sentence that holds token `first` ends, at `n` at the latest. */
static inline size_t sentence_end(const token *tokens, size_t first, size_t n)
{
    size_t end = first + 1;
    while (end < n && !(tokens[end].flags & TOKEN_STARTS_SENTENCE))
        end++;
    return end;
}

/* The start of a sentence within `reach` tokens of `wanted`, the nearest first, or else `wanted`.
 * The caller sees that all of those tokens exist. */
size_t nearest_sentence_start(const token *tokens, size_t wanted, size_t reach);

#endif
