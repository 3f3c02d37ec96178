/* Runs a text through the pipeline. The parser leads: each block of words is encoded and tagged
 * when it first asks for one of them. */
#include "pretrained/spacy/pipeline.h"
#include "pretrained/spacy/trees.h"

/* The parser may come back to a word any distance behind. If its block is no longer among these,
 * it is encoded again. They outnumber the words in view, so that this is seldom. */
#define KEPT_BLOCKS (N_FEATURES + 2)

static_assert(BLOCK_WORDS % PAGE_WORDS == 0, "a page lies in one block");

typedef struct {
    size_t first;      /* Word. */
    uint64_t last_use; /* 0 while it is empty. */
    float *vectors;    /* [BLOCK_WORDS][the parser's n_in] */
} word_block;

struct spacy_worker {
    const spacy_model *model;
    multiplier *multiplier;
    tokeniser_state tokeniser;
    tok2vec_state tok2vec;
    parser_state parser;
    ruler_scratch ruler;
    float *scores;
    word_block blocks[KEPT_BLOCKS];
    uint64_t clock;
    split_text text;
    ARRAY(spacy_token) tokens;
};

static hld_status encode_block(word_block *block, spacy_worker *w, size_t first, hld_error *err)
{
    const spacy_model *m = w->model;
    size_t n = MIN(BLOCK_WORDS, w->text.n - first);
    const float *vectors = nullptr;
    block->first = first;
    TRY(tok2vec_encode(&vectors, &w->tok2vec, &w->text, first, n, err));
    for (size_t i = 0; i < m->n_classifiers; i++)
        TRY(classify_words(w->tokens.at + first, &m->classifiers[i], vectors, n, w->scores,
                           w->multiplier, err));
    return matrix_multiply(block->vectors, w->multiplier, m->parser.narrow, vectors, n, err);
}

static hld_status vectors_for_parser(const float **out, void *context, size_t word, hld_error *err)
{
    spacy_worker *w = context;
    size_t first = word - word % BLOCK_WORDS;
    word_block *block = nullptr, *stalest = w->blocks;
    for (word_block *b = w->blocks; b < w->blocks + KEPT_BLOCKS; b++) {
        block = b->last_use > 0 && b->first == first ? b : block;
        stalest = b->last_use < stalest->last_use ? b : stalest;
    }
    if (!block) {
        block = stalest;
        TRY(encode_block(block, w, first, err));
    }
    block->last_use = ++w->clock;
    *out = block->vectors + (word - first) * w->model->parser.n_in;
    return HLD_OK;
}

hld_status spacy_parse(const spacy_token **tokens, size_t *n, spacy_worker *worker, slice text,
                       hld_error *err)
{
    spacy_worker *w = worker;
    if (text.n > INT32_MAX)
        return fail(err, HLD_ERR_INPUT, "a text to parse must be under 2 GB");
    TRY(spacy_tokenise(&w->text, &w->tokeniser, text, err));
    const spacy_word *words = w->text.words;
    if (!array_resize(&w->tokens, w->text.n))
        return fail_memory(err);
    for (size_t i = 0; i < w->text.n; i++)
        w->tokens.at[i] = (spacy_token){.start = words[i].start, .end = words[i].end};
    for (size_t i = 0; i < KEPT_BLOCKS; i++)
        w->blocks[i].last_use = 0;
    TRY(parser_run(&w->parser, w->tokens.at, w->tokens.n, err));
    mark_tree_starts(w->tokens.at, w->tokens.n);
    lower_lifted_arcs(&w->parser.parse, words);
    if (!ruler_apply(w->tokens.at, &w->model->ruler, &w->text, &w->ruler))
        return fail_memory(err);
    *tokens = w->tokens.at;
    *n = w->tokens.n;
    return HLD_OK;
}

static bool allocate_parts(spacy_worker *w)
{
    const spacy_model *m = w->model;
    size_t most_classes = 0;
    for (size_t i = 0; i < m->n_classifiers; i++)
        most_classes = MAX(most_classes, m->classifiers[i].labels.n);
    for (size_t i = 0; i < KEPT_BLOCKS; i++) {
        if (!(w->blocks[i].vectors = floats_new(BLOCK_WORDS * m->parser.n_in)))
            return false;
    }
    w->scores = floats_new(BLOCK_WORDS * most_classes);
    return w->scores && tokeniser_state_init(&w->tokeniser, &m->tokeniser) &&
           tok2vec_state_init(&w->tok2vec, &m->tok2vec, w->multiplier) &&
           parser_state_init(&w->parser, &m->parser, w->multiplier, vectors_for_parser, w);
}

hld_status spacy_worker_new(spacy_worker **out, const spacy_model *model, hld_error *err)
{
    spacy_worker *w = *out = calloc(1, sizeof *w);
    if (!w)
        return fail_memory(err);
    w->model = model;
    hld_status status = multiplier_new(&w->multiplier, err);
    if (status == HLD_OK && !allocate_parts(w))
        status = fail_memory(err);
    if (status != HLD_OK) {
        spacy_worker_free(w);
        *out = nullptr;
    }
    return status;
}

void spacy_worker_free(spacy_worker *worker)
{
    if (!worker)
        return;
    multiplier_free(worker->multiplier);
    tokeniser_state_free(&worker->tokeniser);
    tok2vec_state_free(&worker->tok2vec);
    parser_state_free(&worker->parser);
    ruler_scratch_free(&worker->ruler);
    free(worker->scores);
    for (size_t i = 0; i < KEPT_BLOCKS; i++)
        free(worker->blocks[i].vectors);
    free(worker->tokens.at);
    free(worker);
}
