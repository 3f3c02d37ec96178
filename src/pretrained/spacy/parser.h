/* spaCy's greedy parser: the network that scores moves, and the loop that makes them. */
#ifndef HLD_PRETRAINED_SPACY_PARSER_H
#define HLD_PRETRAINED_SPACY_PARSER_H

#include "pretrained/spacy/layers.h"
#include "pretrained/spacy/moves.h"

/* The hidden layer is a sum over the features, so each word's term in each role is computed ahead,
 * for this many words at a time. */
#define PAGE_WORDS 32

typedef struct {
    move_set moves;
    size_t n_in, n_hidden, n_pieces;
    fixed_matrix *narrow;            /* From tok2vec's width to `n_in`. */
    fixed_matrix *terms;             /* To [N_FEATURES][n_pieces][n_hidden]. */
    vector_weights term[N_FEATURES]; /* The same, for one word in one role. */
    float *absent;                   /* [N_FEATURES][n_pieces][n_hidden] */
    float *bias;                     /* [n_pieces][n_hidden] */
    vector_weights output;
} dependency_parser;

hld_status parser_read(dependency_parser *parser, label_names *names, spacy_folder *f, size_t width,
                       matrix_precision precision);
void parser_free(dependency_parser *parser);

/* Gives the narrowed vectors from `word` to the end of its page, to last until the next call. */
typedef hld_status (*vector_source)(const float **out, void *context, size_t word, hld_error *err);

typedef struct {
    const dependency_parser *parser;
    multiplier *multiplier;
    vector_source source;
    void *context;

    parse_state parse;
    float *recent;     /* The terms of the last two pages. */
    size_t n_computed; /* Words, to the end of the last page. */
    float *older;      /* For each role, the term of one word before those pages. */
    uint32_t older_words[N_FEATURES];
    float *hidden, *scores;
} parser_state;

bool parser_state_init(parser_state *s, const dependency_parser *parser, multiplier *m,
                       vector_source source, void *context);
void parser_state_free(parser_state *s);

/* Leaves the finished parse in `s->parse`. It asks the source for every page. */
hld_status parser_run(parser_state *s, spacy_token *tokens, size_t n, hld_error *err);

#endif
