/* A word is what lies between spaces, or a Chinese character. A target starts at each sentence's
 * first word and every `stride` words after it, so that a stretch of sentences has the windows that
 * it had in its text.
 */
#include "base/error.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/phrases.h"

#define TARGET_WORDS 2

/* Where sentence-transformers cuts MiniLM's input. */
#define LONGEST_PHRASE 256

typedef struct {
    text_model model;
    size_t stride, context_words; /* 0 where the model has no windows. */
} encoding;

/* Where a word starts. */
typedef struct {
    uint32_t token, piece;
} word_start;

typedef struct {
    passage_pieces pieces;
    word_start words[PASSAGE_CAPACITY + 1];
    uint32_t targets[PASSAGE_CAPACITY]; /* The first word of each. */
    token_range target_tokens[PASSAGE_CAPACITY];
    phrase_embedder embedder;
} encoding_scratch;

static hld_status open_encoding(void *state, const model_file *file, const hld_options *options,
                                const kernel_set *, hld_error *err)
{
    encoding *e = state;
    const char *part = encoder_annotator.name;
    double stride = 0, context_words = 0;
    if (model_file_has(file, part, "stride", SECTION_F64)) {
        TRY(model_file_setting(&stride, file, part, "stride", 1, MAX_STRIDE, err));
        TRY(model_file_setting(&context_words, file, part, "context-words", 1, MAX_ORDER, err));
    }
    e->stride = (size_t)stride;
    e->context_words = (size_t)context_words;
    return text_model_open(&e->model, file, part, options->encoder, options,
                           e->stride ? &(transformer_request){} : nullptr, err);
}

static void close_encoding(void *state)
{
    text_model_close(&((encoding *)state)->model);
}

/* Fills `words` and `targets`, and returns the number of targets. */
static size_t find_targets(encoding_scratch *s, const encoding *e, const passage *p)
{
    uint32_t n_words = 0, piece = 0, in_sentence = 0;
    size_t n_targets = 0;
    for (uint32_t i = 0; i < p->n; i++) {
        if (i > 0 &&
            (p->by_characters ? !(p->tokens[i].flags & TOKEN_WORD)
                              : s->pieces.text.bytes.at[s->pieces.text.starts[i] - 1] != ' '))
            continue;
        while (piece < s->pieces.places.n && s->pieces.places.at[piece] < i)
            piece++;
        in_sentence = p->tokens[i].flags & TOKEN_STARTS_SENTENCE ? 0 : in_sentence;
        if (in_sentence++ % e->stride == 0 && n_words >= e->context_words)
            s->targets[n_targets++] = n_words;
        s->words[n_words++] = (word_start){i, piece};
    }
    s->words[n_words] = (word_start){(uint32_t)p->n, (uint32_t)s->pieces.places.n};
    while (n_targets > 0 && s->targets[n_targets - 1] + TARGET_WORDS > n_words)
        n_targets--;
    return n_targets;
}

static bool add_phrase(encoding_scratch *s, const encoding *e, size_t first_word, size_t n_words)
{
    phrase_list *list = &s->embedder.wanted;
    const tokeniser_facts *facts = tokeniser_about(e->model.tokeniser);
    size_t first = s->words[first_word].piece, n = s->words[first_word + n_words].piece - first;
    n = MIN(n, MIN(e->model.network.config.max_length, LONGEST_PHRASE) - 2);
    if (!array_reserve(&list->ids, list->ids.n + n + 2))
        return false;
    list->ids.at[list->ids.n++] = facts->first_id;
    for (size_t i = 0; i < n; i++)
        list->ids.at[list->ids.n++] = s->pieces.ids.at[first + i];
    list->ids.at[list->ids.n++] = facts->last_id;
    return array_push(&list->lengths, (uint32_t)n + 2);
}

static hld_status find_windows(passage *p, encoding_scratch *s, const encoding *e, hld_error *err)
{
    size_t n = find_targets(s, e, p), width = e->model.network.config.width;
    if (n == 0)
        return HLD_OK;
    bool ok = true;
    s->embedder.wanted.ids.n = s->embedder.wanted.lengths.n = 0;
    for (size_t i = 0; ok && i < n; i++)
        ok = add_phrase(s, e, s->targets[i] - e->context_words, e->context_words);
    for (size_t i = 0; ok && i < n; i++) {
        const word_start *target = &s->words[s->targets[i]];
        s->target_tokens[i] = (token_range){target->token, target[TARGET_WORDS].token};
        ok = add_phrase(s, e, s->targets[i], TARGET_WORDS);
    }
    if (!ok)
        return fail_memory(err);
    embeddings all;
    TRY(embed_phrases(&all, &s->embedder, &e->model, n, err));
    p->windows = (window_list){.n = n,
                               .width = width,
                               .contexts = all,
                               .targets = {all.bytes + n * width, all.scales + n},
                               .keys = s->embedder.keys.at,
                               .tokens = s->target_tokens};
    return HLD_OK;
}

static hld_status annotate_text(const void *state, void **memory, passage *p, hld_error *err)
{
    const encoding *e = state;
    if (!*memory && !(*memory = calloc(1, sizeof(encoding_scratch))))
        return fail_memory(err);
    encoding_scratch *s = *memory;
    TRY(find_pieces(&s->pieces, &e->model, p, err));
    p->sequences[SEQUENCE_PIECE] =
        (sequence){.n = s->pieces.ids.n,
                   .symbols = s->pieces.ids.at,
                   .tokens = s->pieces.places.at,
                   .n_symbols = tokeniser_about(e->model.tokeniser)->vocabulary_size};
    return e->stride ? find_windows(p, s, e, err) : HLD_OK;
}

static void free_scratch(void *memory)
{
    encoding_scratch *s = memory;
    passage_pieces_free(&s->pieces);
    phrase_embedder_free(&s->embedder);
    free(s);
}

const annotator_kind encoder_annotator = {.name = "encoder",
                                          .state_size = sizeof(encoding),
                                          .open = open_encoding,
                                          .close = close_encoding,
                                          .annotate_text = annotate_text,
                                          .free_scratch = free_scratch};
