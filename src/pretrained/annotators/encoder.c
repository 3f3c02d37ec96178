/* A word is what lies between spaces. A target starts at each sentence's first word and every
 * `stride` words after it, so that a stretch of sentences has the windows that it had in its text.
 */
#include "base/error.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/phrases.h"
#include "pretrained/subword/tokeniser.h"

#define TARGET_WORDS 2

/* Where sentence-transformers cuts MiniLM's input. */
#define LONGEST_PHRASE 256

typedef struct {
    pretrained_part part;
    tokeniser *tokeniser;
    size_t stride, context_words; /* 0 where the model has no windows. */
    encoder encoder;
} encoding;

/* Where a word starts. */
typedef struct {
    uint32_t token, piece;
} word_start;

typedef struct {
    plain_text text;
    subwords subwords;
    ARRAY(uint32_t) ids;
    ARRAY(uint32_t) places;

    word_start words[PASSAGE_CAPACITY + 1];
    uint32_t targets[PASSAGE_CAPACITY]; /* The first word of each. */
    token_range target_tokens[PASSAGE_CAPACITY];
    phrase_embedder embedder;
} encoding_scratch;

static hld_status open_windows(encoding *e, const model_file *file, hld_error *err)
{
    double stride, context_words;
    TRY(model_file_setting(&stride, file, e->part.name, "stride", 1, MAX_STRIDE, err));
    TRY(model_file_setting(&context_words, file, e->part.name, "context-words", 1, MAX_ORDER, err));
    e->stride = (size_t)stride;
    e->context_words = (size_t)context_words;
    TRY(encoder_open(&e->encoder, buffer_string(&e->part.folder), e->part.precision, err));
    if (tokeniser_about(e->tokeniser)->vocabulary_size > e->encoder.n_ids)
        return fail_part_damaged(err, safetensors_file(e->encoder.file),
                                 "it has fewer subwords than tokenizer.json");
    return HLD_OK;
}

static hld_status open_encoding(void *state, const model_file *file, const hld_options *options,
                                const kernel_set *, hld_error *err)
{
    encoding *e = state;
    TRY(part_find(&e->part, file, encoder_annotator.name, options->encoder, options, err));
    TRY(tokeniser_open(&e->tokeniser, buffer_string(&e->part.folder), err));
    if (model_file_has(file, e->part.name, "stride", SECTION_F64))
        TRY(open_windows(e, file, err));
    return part_accept(&e->part, tokeniser_about(e->tokeniser)->digest ^ e->encoder.digest, file,
                       err);
}

static void close_encoding(void *state)
{
    encoding *e = state;
    encoder_close(&e->encoder);
    tokeniser_close(e->tokeniser);
    part_close(&e->part);
}

static bool find_pieces(sequence *out, encoding_scratch *s, const encoding *e)
{
    if (!tokeniser_split(&s->subwords, e->tokeniser, buffer_slice(&s->text.bytes)))
        return false;
    size_t n = s->subwords.pieces.n;
    if (!array_resize(&s->ids, n) || !array_resize(&s->places, n))
        return false;
    for (size_t i = 0; i < n; i++) {
        s->ids.at[i] = s->subwords.pieces.at[i].id;
        s->places.at[i] =
            token_at(&s->text, s->subwords.pieces.at[i].start, i ? s->places.at[i - 1] : 0);
    }
    *out = (sequence){n, s->ids.at, s->places.at, tokeniser_about(e->tokeniser)->vocabulary_size};
    return true;
}

/* Fills `words` and `targets`, and returns the number of targets. */
static size_t find_targets(encoding_scratch *s, const encoding *e, const passage *p)
{
    uint32_t n_words = 0, piece = 0, in_sentence = 0;
    size_t n_targets = 0;
    for (uint32_t i = 0; i < p->n; i++) {
        if (i > 0 && s->text.bytes.at[s->text.starts[i] - 1] != ' ')
            continue;
        while (piece < s->places.n && s->places.at[piece] < i)
            piece++;
        in_sentence = p->tokens[i].flags & TOKEN_STARTS_SENTENCE ? 0 : in_sentence;
        if (in_sentence++ % e->stride == 0 && n_words >= e->context_words)
            s->targets[n_targets++] = n_words;
        s->words[n_words++] = (word_start){i, piece};
    }
    s->words[n_words] = (word_start){(uint32_t)p->n, (uint32_t)s->places.n};
    while (n_targets > 0 && s->targets[n_targets - 1] + TARGET_WORDS > n_words)
        n_targets--;
    return n_targets;
}

static bool add_phrase(encoding_scratch *s, const encoding *e, size_t first_word, size_t n_words)
{
    phrase_list *list = &s->embedder.wanted;
    const tokeniser_facts *facts = tokeniser_about(e->tokeniser);
    size_t first = s->words[first_word].piece, n = s->words[first_word + n_words].piece - first;
    n = MIN(n, MIN(e->encoder.max_length, LONGEST_PHRASE) - 2);
    if (!array_reserve(&list->ids, list->ids.n + n + 2))
        return false;
    list->ids.at[list->ids.n++] = facts->first_id;
    for (size_t i = 0; i < n; i++)
        list->ids.at[list->ids.n++] = s->ids.at[first + i];
    list->ids.at[list->ids.n++] = facts->last_id;
    return array_push(&list->lengths, (uint32_t)n + 2);
}

static hld_status find_windows(passage *p, encoding_scratch *s, const encoding *e, hld_error *err)
{
    size_t n = find_targets(s, e, p), width = e->encoder.width;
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
    TRY(embed_phrases(&all, &s->embedder, &e->encoder, &e->part, n, err));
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
    TRY(plain_text_of(&s->text, p, err));
    if (!find_pieces(&p->sequences[SEQUENCE_PIECE], s, e))
        return fail_memory(err);
    return e->stride ? find_windows(p, s, e, err) : HLD_OK;
}

static void free_scratch(void *memory)
{
    encoding_scratch *s = memory;
    buffer_free(&s->text.bytes);
    subwords_free(&s->subwords);
    free(s->ids.at);
    free(s->places.at);
    phrase_embedder_free(&s->embedder);
    free(s);
}

const annotator_kind encoder_annotator = {.name = "encoder",
                                          .state_size = sizeof(encoding),
                                          .open = open_encoding,
                                          .close = close_encoding,
                                          .annotate_text = annotate_text,
                                          .free_scratch = free_scratch};
