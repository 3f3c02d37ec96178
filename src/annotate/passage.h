/* A passage is a run of tokens that is annotated and scored on its own. Its annotations are
 * streams: one 32-bit value for each token. */
#ifndef HLD_ANNOTATE_PASSAGE_H
#define HLD_ANNOTATE_PASSAGE_H

#include "text/tokenise.h"

/* A text of more tokens than this is cut, at sentences, into passages of about equal length. */
#define PASSAGE_TOKENS 512
#define PASSAGE_CAPACITY 640

/* Streams may be read this far before and after a passage, where they hold STREAM_BOUNDARY. */
#define STREAM_MARGIN 8
#define STREAM_BOUNDARY UINT32_MAX

/* Model files refer to streams by their names in stream_name. */
typedef enum {
    /* These depend on the word alone, and are cached. */
    STREAM_FORM,    /* Hashes of the word as written, */
    STREAM_LOWER,   /* in lower case, */
    STREAM_SHAPE,   /* of its pattern of capitals and digits, */
    STREAM_PREFIX,  /* of its first three letters, */
    STREAM_SUFFIX2, /* and of its last two, three and four. */
    STREAM_SUFFIX3,
    STREAM_SUFFIX4,
    STREAM_KIND,    /* A token_kind. */
    STREAM_GUESS,   /* Its likeliest tag, out of context. */
    STREAM_RANK,    /* Its place in the vocabulary, from 1 for the commonest; 0 if it has none. */
    STREAM_CLUSTER, /* The cluster of words that are near it in meaning. */
    N_WORD_STREAMS,

    STREAM_TAG = N_WORD_STREAMS,
    STREAM_TAG_BEFORE,  /* The tag of the token before this noun phrase, */
    STREAM_WORD_BEFORE, /* that token itself, */
    STREAM_TAG_AFTER,   /* and the tag of the token after the phrase. */
    STREAM_CLAUSE,      /* The sentence's last verb so far, and the last link since. */
    STREAM_NEXT_VERB,   /* The sentence's next verb, and the first link before it. */
    STREAM_DEP,
    STREAM_SKELETON, /* A very common word as written, and any other word's tag. */
    STREAM_RHYTHM,   /* The length of its sentence, in coarse steps. */
    STREAM_PACE,     /* By how many steps that differs from the sentence before. */
    STREAM_REPEAT,   /* How lately the word was used, and whether after the same word. */
    STREAM_ECHO,     /* How lately the word was used, or else another of its cluster. */
    N_STREAMS
} stream_id;

typedef enum {
    KIND_LOWER_CASE, /* Or in a script without capitals. */
    KIND_CAPITALISED,
    KIND_NUMBER,
    KIND_IDENTIFIER,  /* Such as snake_case, camelCase or x86. */
    KIND_PUNCTUATION, /* As prose uses it. */
    KIND_SYMBOL,      /* As programs, formulas and tables use them. */
} token_kind;

const char *stream_name(stream_id id);

#define MAX_TEMPLATES 16

typedef struct {
    const char *text;    /* The clean text that the tokens lie in. */
    const token *tokens; /* [n] */
    size_t n;
    uint32_t values[N_STREAMS][STREAM_MARGIN + PASSAGE_CAPACITY + KERNEL_BLOCK + STREAM_MARGIN];
    uint32_t hashes[MAX_TEMPLATES][PASSAGE_CAPACITY + KERNEL_BLOCK]; /* Scratch for any part. */
} passage;

static inline uint32_t *stream_of(passage *p, stream_id id)
{
    return p->values[id] + STREAM_MARGIN;
}

/* Points the passage at up to PASSAGE_CAPACITY tokens, and sets its margins. */
void passage_start(passage *p, const char *text, const token *tokens, size_t n);

/* How many of the remaining tokens make the next passage. tokens: [n_remaining] */
size_t passage_length(const token *tokens, size_t n_remaining);

#endif
