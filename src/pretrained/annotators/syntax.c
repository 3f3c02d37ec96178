#include <string.h>

#include "base/error.h"
#include "pretrained/annotators/annotators.h"
#include "pretrained/annotators/part.h"
#include "pretrained/spacy/spacy.h"

typedef struct {
    pretrained_part part;
    spacy_model *pipeline;
    const char *names[N_SPACY_LABEL_KINDS][UINT8_MAX + 1];
} syntax;

typedef struct {
    spacy_worker *worker;
    plain_text text;

    /* For each of spaCy's tokens its place in the passage's, its head, and each kind of label. */
    buffer columns; /* [N_COLUMNS][n] uint32 */
} syntax_scratch;

#define N_COLUMNS (2 + N_SPACY_LABEL_KINDS)

static hld_status open_syntax(void *state, const model_file *file, const hld_options *options,
                              const kernel_set *, hld_error *err)
{
    syntax *s = state;
    TRY(part_find(&s->part, file, syntax_annotator.name, options->syntax, options, err));
    TRY(spacy_open(&s->pipeline, buffer_string(&s->part.folder), s->part.precision, err));
    for (spacy_label_kind kind = 0; kind < N_SPACY_LABEL_KINDS; kind++)
        for (size_t id = 0; id < spacy_label_count(s->pipeline, kind); id++)
            s->names[kind][id] = spacy_label(s->pipeline, kind, id);
    return part_accept(&s->part, spacy_digest(s->pipeline), file, err);
}

static void close_syntax(void *state)
{
    syntax *s = state;
    spacy_close(s->pipeline);
    part_close(&s->part);
}

static hld_status parse(syntax_scratch *scratch, const syntax *s, hld_error *err)
{
    const spacy_token *tokens;
    size_t n;
    if (!scratch->worker)
        TRY(spacy_worker_new(&scratch->worker, s->pipeline, err));
    TRY(spacy_parse(&tokens, &n, scratch->worker, buffer_slice(&scratch->text.bytes), err));
    uint32_t *places = buffer_reset(&scratch->columns, N_COLUMNS * n * sizeof *places);
    if (!places)
        return fail_memory(err);
    uint32_t *heads = places + n, *labels = heads + n;
    for (size_t i = 0; i < n; i++) {
        places[i] = token_at(&scratch->text, tokens[i].start, i ? places[i - 1] : 0);
        heads[i] = tokens[i].head;
        labels[SPACY_TAG * n + i] = tokens[i].tag;
        labels[SPACY_POS * n + i] = tokens[i].pos;
        labels[SPACY_DEP * n + i] = tokens[i].dep;
    }
    return HLD_OK;
}

/* One plain text may have come from other tokens, so the key holds their starts too. */
static cache_key key_of(syntax_scratch *scratch, const syntax *s, size_t n_tokens)
{
    buffer *input = &scratch->columns;
    input->n = 0;
    buffer_add(input, scratch->text.starts, (n_tokens + 1) * sizeof *scratch->text.starts);
    buffer_add(input, scratch->text.bytes.at, scratch->text.bytes.n);
    return part_cache_key(&s->part, "parse", buffer_slice(input));
}

static hld_status annotate_text(const void *state, void **memory, passage *p, hld_error *err)
{
    static const sequence_id ids[N_SPACY_LABEL_KINDS] = {[SPACY_TAG] = SEQUENCE_PENN_TAG,
                                                         [SPACY_POS] = SEQUENCE_UNIVERSAL_TAG,
                                                         [SPACY_DEP] = SEQUENCE_DEP};
    const syntax *s = state;
    if (!*memory && !(*memory = calloc(1, sizeof(syntax_scratch))))
        return fail_memory(err);
    syntax_scratch *scratch = *memory;
    TRY(plain_text_of(&scratch->text, p, err));
    cache_key key = s->part.cache ? key_of(scratch, s, p->n) : (cache_key){};
    if (scratch->columns.failed)
        return fail_memory(err);
    if (!disk_cache_get(&scratch->columns, s->part.cache, key)) {
        TRY(parse(scratch, s, err));
        disk_cache_put(s->part.cache, key, buffer_slice(&scratch->columns));
    }
    const uint32_t *places = (const uint32_t *)scratch->columns.at;
    size_t n = scratch->columns.n / (N_COLUMNS * sizeof *places);
    for (spacy_label_kind kind = 0; kind < N_SPACY_LABEL_KINDS; kind++)
        p->sequences[ids[kind]] = (sequence){.n = n,
                                             .symbols = places + (2 + kind) * n,
                                             .names = s->names[kind],
                                             .heads = places + n,
                                             .tokens = places,
                                             .n_symbols = spacy_label_count(s->pipeline, kind)};
    return HLD_OK;
}

static void free_scratch(void *memory)
{
    syntax_scratch *scratch = memory;
    spacy_worker_free(scratch->worker);
    buffer_free(&scratch->text.bytes);
    buffer_free(&scratch->columns);
    free(scratch);
}

const annotator_kind syntax_annotator = {.name = "syntax",
                                         .state_size = sizeof(syntax),
                                         .open = open_syntax,
                                         .close = close_syntax,
                                         .annotate_text = annotate_text,
                                         .free_scratch = free_scratch};
