#include "annotate/annotator.h"

#include "base/hash.h"

#define CACHE_SIZE 32768

/* One cache line. A word is known by its 64-bit hash, so results do not depend on what was cached.
 */
typedef struct {
    uint64_t key;
    uint32_t values[14];
} cached_word;

static_assert(N_WORD_STREAMS <= 14, "a cached word holds every word stream");

struct annotation_state {
    const annotator_chain *chain;
    void *scratch[MAX_ANNOTATORS];
    hld_error failure;
    passage current, new_words;
    uint64_t keys[PASSAGE_CAPACITY];
    token new_tokens[PASSAGE_CAPACITY];
    uint32_t new_positions[PASSAGE_CAPACITY];
    cached_word *cache; /* [CACHE_SIZE], aligned within `cache_memory` */
    char cache_memory[(CACHE_SIZE + 1) * sizeof(cached_word)];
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
    if (state) {
        size_t to_next_line = -(uintptr_t)state->cache_memory % sizeof(cached_word);
        state->cache = (cached_word *)(state->cache_memory + to_next_line);
        state->chain = chain;
        state->current.by_characters = chain->by_characters;
    }
    return state;
}

void annotation_state_free(annotation_state *state)
{
    for (size_t i = 0; state && i < state->chain->n; i++)
        if (state->scratch[i])
            state->chain->at[i].kind->free_scratch(state->scratch[i]);
    free(state);
}

static void copy_word(passage *p, size_t position, const cached_word *word)
{
    for (stream_id id = 0; id < N_WORD_STREAMS; id++)
        stream_of(p, id)[position] = word->values[id];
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
    passage *words = annotate_words(state, state->current.text, n_new);
    for (size_t i = 0; i < n_new; i++) {
        size_t position = state->new_positions[i];
        cached_word *word = &state->cache[state->keys[position] % CACHE_SIZE];
        word->key = state->keys[position];
        for (stream_id id = 0; id < N_WORD_STREAMS; id++)
            word->values[id] = stream_of(words, id)[i];
        copy_word(&state->current, position, word);
    }
}

passage *annotate(annotation_state *state, const char *text, const token *tokens, size_t n)
{
    passage *p = &state->current;
    passage_start(p, text, tokens, n);
    for (size_t i = 0; i < n; i++) {
        state->keys[i] = hash_bytes(text + tokens[i].start, tokens[i].end - tokens[i].start);
        __builtin_prefetch(&state->cache[state->keys[i] % CACHE_SIZE]);
    }
    size_t n_new = 0;
    for (size_t i = 0; i < n; i++) {
        const cached_word *word = &state->cache[state->keys[i] % CACHE_SIZE];
        copy_word(p, i, word);
        state->new_tokens[n_new] = tokens[i];
        state->new_positions[n_new] = (uint32_t)i;
        n_new += word->key != state->keys[i];
    }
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
