/* Splits clean text into words and punctuation, much as the Penn Treebank does. Layout gives no
 * tokens: white space and Markdown's emphasis, heading, list and link marks are passed over. Nor do
 * the blocks that are not running prose. */
#ifndef HLD_TEXT_TOKENISE_H
#define HLD_TEXT_TOKENISE_H

#include "kernels/kernels.h"
#include "text/blocks.h"
#include "text/normalise.h"

enum {
    TOKEN_WORD = 1,             /* Letters or digits; not punctuation, nor a clitic such as 's. */
    TOKEN_STARTS_LINE = 2,      /* Layout, which must not reach a score. */
    TOKEN_STARTS_PARAGRAPH = 4, /* Layout too. */
    TOKEN_AFTER_HASH = 8,       /* Layout too: its line is a comment in code. */
    TOKEN_STARTS_SENTENCE = 16, /* Set by mark_sentences, from punctuation alone. */
    TOKEN_OPENS_QUOTE = 32,     /* Among characters, where no space tells which a quote does. */
    TOKEN_CLOSES_QUOTE = 64
};

typedef struct {
    uint32_t start, end; /* Bytes of the clean text. */
    uint32_t flags;
} token;

/* A zeroed one is ready, and keeps its memory from text to text. */
typedef struct {
    bool keeps_blocks;            /* Set it to leave no block out. */
    struct ignored_text *ignored; /* Set it to leave out what matches. */

    ARRAY(token) tokens;
    size_t n_words;
    omission_list omissions;
    size_t n_omitted_words[HLD_IGNORED + 1];
    ARRAY(uint64_t) alphanumerics; /* One bit for each byte of the text. */
} token_list;

hld_status tokenise(token_list *list, const clean_text *clean, const kernel_set *kernels,
                    hld_error *err);

void token_list_free(token_list *list);

static inline slice token_text(const char *clean_bytes, token t)
{
    return (slice){clean_bytes + t.start, t.end - t.start};
}

static inline size_t count_words(const token *tokens, size_t n)
{
    size_t n_words = 0;
    for (size_t i = 0; i < n; i++)
        n_words += tokens[i].flags & TOKEN_WORD;
    return n_words;
}

#endif
