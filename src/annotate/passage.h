/* A passage is a run of tokens that is annotated and scored on its own. Its annotations are
 * streams: one 32-bit value for each token. */
#ifndef HLD_ANNOTATE_PASSAGE_H
#define HLD_ANNOTATE_PASSAGE_H

#include "annotate/prediction.h"
#include "text/tokenise.h"

/* A text of more tokens than this is cut, at sentences, into passages of about equal length. */
#define PASSAGE_TOKENS 512
#define PASSAGE_CAPACITY MAX_ROW_ITEMS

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

/* What a pretrained part makes of a passage has a length of its own. Model files refer to
 * sequences by their names in sequence_name. */
typedef enum {
    SEQUENCE_PIECE, /* Subwords. */
    SEQUENCE_UNIVERSAL_TAG,
    SEQUENCE_PENN_TAG,
    SEQUENCE_DEP,
    N_SEQUENCES
} sequence_id;

const char *sequence_name(sequence_id id);

typedef struct {
    size_t n;
    const uint32_t *symbols;  /* [n] */
    const uint32_t *tokens;   /* [n] the passage's token in which each starts, ascending */
    size_t n_symbols;         /* Every symbol is below it. */
    const char *const *names; /* [n_symbols], or null */
    const uint32_t *heads;    /* [n] for dependency labels, or null; a root is its own */
} sequence;

/* Unit vectors, each of them its bytes times its scale. */
typedef struct {
    const int8_t *bytes; /* [n][width] */
    const float *scales; /* [n] */
} embeddings;

typedef struct {
    uint32_t first, end;
} token_range;

/* Runs of words, each split into a context and the target that follows it. */
typedef struct {
    size_t n, width;
    embeddings contexts, targets;
    const uint64_t *keys;      /* [n] equal for equal contexts */
    const token_range *tokens; /* [n] of the targets */
} window_list;

typedef struct {
    size_t n;
    const prediction *at;   /* [n] one for each of a language model's subwords */
    const uint32_t *tokens; /* [n] as in a sequence */
} prediction_list;

/* One level's part in what a network made of the passage. */
typedef struct {
    double score, attention;
    const double *evidence; /* For each token, but for a constant; or null. */
} finding;

#define MAX_FINDINGS 3

#define MAX_TEMPLATES 16

/* The weights that a level found, kept since its evidence may be asked for after its score. */
typedef struct {
    const void *level;
    weight_total total;
    feature_row rows[MAX_TEMPLATES];
} kept_weights;

#define MAX_KEPT 4

typedef struct {
    const char *text;    /* The clean text that the tokens lie in. */
    const token *tokens; /* [n] */
    size_t n;
    bool by_characters; /* Its tokens are characters, as in text/characters.h. */
    bool skimmed;       /* The pretrained parts were not run, so it has only its streams. */
    double quick_score; /* Once a deep model has measured it: that of its quick levels. */
    sequence sequences[N_SEQUENCES];
    window_list windows;
    prediction_list predictions;
    finding findings[MAX_FINDINGS];
    uint32_t labelled[N_SEQUENCES][PASSAGE_CAPACITY]; /* Room for sequences of its own tokens. */
    uint32_t values[N_STREAMS][STREAM_MARGIN + PASSAGE_CAPACITY + KERNEL_BLOCK + STREAM_MARGIN];
    uint32_t hashes[MAX_TEMPLATES][PASSAGE_CAPACITY + KERNEL_BLOCK]; /* Scratch for any part. */
    feature_memory met;
    size_t n_kept;
    kept_weights kept[MAX_KEPT];
} passage;

static inline uint32_t *stream_of(passage *p, stream_id id)
{
    return p->values[id] + STREAM_MARGIN;
}

/* Points the passage at up to PASSAGE_CAPACITY tokens, sets its margins, and empties the rest. */
void passage_start(passage *p, const char *text, const token *tokens, size_t n);

/* How many of the remaining tokens make the next passage. tokens: [n_remaining] */
size_t passage_length(const token *tokens, size_t n_remaining);

#endif
