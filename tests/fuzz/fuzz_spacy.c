/* A spaCy pipeline's folder, which parses a text if it opens. */
#include "fuzz/bundle.h"
#include "fuzz/results.h"
#include "pretrained/spacy/spacy.h"

static void check(const spacy_model *model, const spacy_token *tokens, size_t n, slice text)
{
    require_in_order(text, tokens, n);
    for (const spacy_token *t = tokens; t < tokens + n; t++) {
        require(t->start < t->end);
        require(t->tag < spacy_label_count(model, SPACY_TAG) &&
                t->pos < spacy_label_count(model, SPACY_POS) &&
                t->dep < spacy_label_count(model, SPACY_DEP));
        size_t n_steps = 0;
        for (const spacy_token *up = t; up != tokens + up->head; up = tokens + up->head)
            require(up->head < n && n_steps++ < n);
    }
}

void fuzz(slice input)
{
    write_entries(input);
    spacy_model *model;
    if (spacy_open(&model, "in", PRECISION_FP32, nullptr) != HLD_OK)
        return;
    spacy_worker *worker;
    require(spacy_worker_new(&worker, model, nullptr) == HLD_OK);
    slice text = copy_text_entry(input);
    const spacy_token *tokens;
    size_t n;
    if (spacy_parse(&tokens, &n, worker, text, nullptr) == HLD_OK)
        check(model, tokens, n, text);
    free((void *)text.at);
    spacy_worker_free(worker);
    spacy_close(model);
}
