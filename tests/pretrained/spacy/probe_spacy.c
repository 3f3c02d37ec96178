/* probe_spacy FOLDER: writes each stage of the spaCy runtime, for test_spacy.py to compare.
 * Standard input holds texts, each ended by the byte 0xFF. Standard output gets, for each, a line
 * with the number of tokens, a line for each token, and their embeddings and vectors as floats. */
#include <inttypes.h>
#include <stdio.h>

#include "pretrained/spacy/pipeline.h"

#define END_OF_TEXT 0xFF

typedef struct {
    spacy_model *model;
    spacy_worker *worker;
    multiplier *multiplier;
    tokeniser_state tokeniser;
    tok2vec_state tok2vec;
    buffer scratch;
} probe;

static void print_token(probe *p, const spacy_token *t, const split_text *text, size_t i)
{
    printf("%u %u %u %d %s %s %s", t->start, t->end, t->head, t->starts_sentence,
           spacy_label(p->model, SPACY_TAG, t->tag), spacy_label(p->model, SPACY_POS, t->pos),
           spacy_label(p->model, SPACY_DEP, t->dep));
    for (lexical_attribute a = 0; a < N_LEXICAL_ATTRIBUTES; a++)
        printf(" %" PRIu64,
               lexicon_id(&p->model->tok2vec.embedding.lexicon, a, text, i, &p->scratch));
    putchar('\n');
}

static hld_status write_stages(probe *p, slice text, hld_error *err)
{
    const spacy_token *tokens = nullptr;
    size_t n = 0, width = p->model->tok2vec.embedding.width;
    split_text words;
    TRY(spacy_parse(&tokens, &n, p->worker, text, err));
    TRY(spacy_tokenise(&words, &p->tokeniser, text, err));
    printf("%zu\n", n);
    for (size_t i = 0; i < n; i++)
        print_token(p, &tokens[i], &words, i);
    for (size_t i = 0; i < n; i++) {
        float embedding[MAX_WIDTH];
        TRY(embed_words(embedding, &p->tok2vec.embedder, &words, i, 1, err));
        fwrite(embedding, sizeof(float), width, stdout);
    }
    for (size_t first = 0; first < n; first += BLOCK_WORDS) {
        const float *vectors = nullptr;
        size_t count = MIN(BLOCK_WORDS, n - first);
        TRY(tok2vec_encode(&vectors, &p->tok2vec, &words, first, count, err));
        fwrite(vectors, sizeof(float), count * width, stdout);
    }
    return HLD_OK;
}

static hld_status run(probe *p, buffer *text, const char *folder, hld_error *err)
{
    TRY(spacy_open(&p->model, folder, PRECISION_FP32, err));
    TRY(spacy_worker_new(&p->worker, p->model, err));
    TRY(multiplier_new(&p->multiplier, err));
    if (!tokeniser_state_init(&p->tokeniser, &p->model->tokeniser) ||
        !tok2vec_state_init(&p->tok2vec, &p->model->tok2vec, p->multiplier))
        return fail_memory(err);
    for (int c; (c = getchar()) != EOF;) {
        if (c != END_OF_TEXT) {
            buffer_putc(text, (char)c);
            continue;
        }
        TRY(write_stages(p, buffer_slice(text), err));
        text->n = 0;
    }
    return HLD_OK;
}

int main(int argc, char **argv)
{
    probe p = {};
    buffer text = {};
    hld_error err = {.message = "usage: probe_spacy FOLDER"};
    bool failed = argc != 2 || run(&p, &text, argv[1], &err) != HLD_OK;
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    buffer_free(&text);
    buffer_free(&p.scratch);
    tok2vec_state_free(&p.tok2vec);
    tokeniser_state_free(&p.tokeniser);
    multiplier_free(p.multiplier);
    spacy_worker_free(p.worker);
    spacy_close(p.model);
    return failed;
}
