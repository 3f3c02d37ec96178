#include "detect/analysis.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/random.h"
#include "text/sentences.h"

hld_status analysis_start(analysis *a, slice text, hld_error *err)
{
    if (!a->annotations && !(a->annotations = annotation_state_new(&a->model->annotators)))
        return fail_memory(err);
    a->clean.hyphens.known = (vocabulary){annotation_knows_word, a->annotations};
    a->clean.by_characters = a->model->annotators.by_characters;
    TRY(normalise(&a->clean, text, err));
    TRY(tokenise(&a->list, &a->clean, a->model->kernels, err));
    mark_sentences(a->list.tokens.at, a->clean.bytes.at, a->list.tokens.n);
    analysis_select(a, 0, a->list.tokens.n);
    return HLD_OK;
}

void analysis_select(analysis *a, size_t first, size_t end)
{
    a->next_token = first;
    a->end_token = end;
}

passage *analysis_next(analysis *a)
{
    size_t first = a->next_token, n_remaining = a->end_token - first;
    if (n_remaining == 0)
        return nullptr;
    size_t n = passage_length(a->list.tokens.at + first, n_remaining);
    a->next_token += n;
    return annotate(a->annotations, a->clean.bytes.at, a->list.tokens.at + first, n);
}

uint64_t analysis_digest(const analysis *a)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < a->list.tokens.n; i++) {
        slice word = token_text(a->clean.bytes.at, a->list.tokens.at[i]);
        digest = random_next(&digest) ^ hash_bytes(word.at, word.n);
    }
    return digest;
}

hld_token analysis_source(const analysis *a, const token *first, const token *last)
{
    return source_range(&a->clean, first->start, last->end);
}

void analysis_free(analysis *a)
{
    clean_text_free(&a->clean);
    token_list_free(&a->list);
    annotation_state_free(a->annotations);
}

analysis *analyses_new(const hld_model *model, size_t n)
{
    analysis *analyses = calloc(n, sizeof *analyses);
    for (size_t i = 0; analyses && i < n; i++)
        analyses[i].model = model;
    return analyses;
}

void analyses_free(analysis *analyses, size_t n)
{
    for (size_t i = 0; analyses && i < n; i++)
        analysis_free(&analyses[i]);
    free(analyses);
}
