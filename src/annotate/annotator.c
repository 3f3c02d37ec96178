#include "annotate/annotator.h"

#include <string.h>

#include "base/hash.h"
#include "base/pages.h"

#define CACHE_SIZE 32768

/* One cache line. A word is known by its 64-bit hash, so results do not depend on what was cached.
 */
typedef uint32_t cached_word[RECORD_WIDTH]; /* Its streams, and at the end that hash. */
#define KEY_PLACE (RECORD_WIDTH - 2)

static_assert(N_WORD_STREAMS <= KEY_PLACE, "a cached word holds every word stream");

struct annotation_state {
    const annotator_chain *chain;
    void *scratch[MAX_ANNOTATORS];
    hld_error failure;
    passage current, new_words;
    uint64_t keys[PASSAGE_CAPACITY];
    uint32_t places[PASSAGE_CAPACITY + KERNEL_BLOCK]; /* Of each token in the cache. */
    token new_tokens[PASSAGE_CAPACITY];
    uint32_t new_positions[PASSAGE_CAPACITY];
    cached_word *cache; /* [CACHE_SIZE] */
};

const annotator_kind characters_annotator = {.name = "characters"};

const char *chain_label(const annotator_chain *chain, stream_id id, uint32_t value)
{
    const char *label = nullptr;
    for (size_t i = 0; i < chain->n && !label; i++)
        if (chain->at[i].kind->label)
            label = chain->at[i].kind->label(chain->at[i].state, id, value);
    return label;
}

annotation_state *annotation_state_new(const annotator_chain *chain)
{
    /* calloc leaves untouched the pages that a short run never uses. */
    annotation_state *state = calloc(1, sizeof *state);
    if (!state || !(state->cache = allocate_pages(CACHE_SIZE * sizeof *state->cache))) {
        free(state);
        return nullptr;
    }
    memset(state->cache, 0, CACHE_SIZE * sizeof *state->cache);
    state->chain = chain;
    state->current.by_characters = chain->by_characters;
    return state;
}

void annotation_state_free(annotation_state *state)
{
    if (!state)
        return;
    for (size_t i = 0; i < state->chain->n; i++)
        if (state->scratch[i])
            state->chain->at[i].kind->free_scratch(state->scratch[i]);
    free(state->cache);
    free(state);
}

static passage *annotate_words(annotation_state *state, const char *text, size_t n)
{
    const annotator_chain *chain = state->chain;
    passage *words = &state->new_words;
    passage_start(words, text, state->new_tokens, n);
    for (size_t i = 0; i < chain->n; i++)
        if (chain->at[i].kind->annotate_words)
            chain->at[i].kind->annotate_words(chain->at[i].state, words);
    return words;
}

bool annotation_knows_word(void *state, slice word)
{
    ((annotation_state *)state)->new_tokens[0] = (token){0, (uint32_t)word.n, TOKEN_WORD};
    return stream_of(annotate_words(state, word.at, 1), STREAM_RANK)[0] != 0;
}

static void annotate_new_words(annotation_state *state, size_t n_new)
{
    passage *p = &state->current;
    for (size_t i = 0; i < n_new; i++)
        state->new_tokens[i] = p->tokens[state->new_positions[i]];
    passage *words = annotate_words(state, p->text, n_new);
    for (size_t i = 0; i < n_new; i++) {
        size_t position = state->new_positions[i];
        uint32_t *word = state->cache[state->places[position]];
        memcpy(word + KEY_PLACE, &state->keys[position], sizeof *state->keys);
        for (stream_id id = 0; id < N_WORD_STREAMS; id++)
            word[id] = stream_of(p, id)[position] = stream_of(words, id)[i];
    }
}

passage *annotate(annotation_state *state, const char *text, const token *tokens, size_t n)
{
    passage *p = &state->current;
    for (size_t i = 0; i < n; i++) {
        state->keys[i] = hash_bytes(text + tokens[i].start, tokens[i].end - tokens[i].start);
        state->places[i] = state->keys[i] % CACHE_SIZE;
        __builtin_prefetch(state->cache[state->places[i]]);
    }
    size_t n_new = 0;
    for (size_t i = 0; i < n; i++) {
        state->new_positions[n_new] = (uint32_t)i;
        n_new += memcmp(state->cache[state->places[i]] + KEY_PLACE, &state->keys[i],
                        sizeof *state->keys) != 0;
    }
    state->chain->kernels->spread_records((uint32_t *)p->values + STREAM_MARGIN,
                                          COUNT_OF(p->values[0]), N_WORD_STREAMS, state->cache,
                                          state->places, n);
    passage_start(p, text, tokens, n); /* Only now, since that wrote over the margins. */
    if (n_new > 0)
        annotate_new_words(state, n_new);

    const annotator_chain *chain = state->chain;
    for (size_t i = 0; i < chain->n; i++)
        if (chain->at[i].kind->annotate_passage)
            chain->at[i].kind->annotate_passage(chain->at[i].state, p);
    p->skimmed = chain->skims && chain->skims(chain->context, p);
    for (size_t i = 0; i < chain->n && !p->skimmed && state->failure.code == HLD_OK; i++)
        if (chain->at[i].kind->annotate_text)
            chain->at[i].kind->annotate_text(chain->at[i].state, &state->scratch[i], p,
                                             &state->failure);
    return p;
}

hld_status annotation_check(annotation_state *state, hld_error *err)
{
    hld_status status = state->failure.code;
    if (status != HLD_OK && err)
        *err = state->failure;
    state->failure.code = HLD_OK;
    return status;
}
