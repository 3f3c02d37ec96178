#include "syntax/sequences.h"

#include <string.h>

#include "base/error.h"
#include "syntax/tagger.h"

typedef struct {
    tagger tagger; /* First, so that this is its annotator's state too. */
    uint32_t symbols[N_SEQUENCES][MAX_LABELS]; /* For each of the tagger's labels. */
    const char *names[N_SEQUENCES][MAX_LABELS];
    size_t n_symbols[N_SEQUENCES];
    bool continues_word[MAX_LABELS]; /* For each dependency label. */
} sequencer;

static const sequence_id sequence_ids[] = {SEQUENCE_UNIVERSAL_TAG, SEQUENCE_PENN_TAG, SEQUENCE_DEP};

/* Labels of one name have one symbol. */
static void number_labels(sequencer *s, sequence_id id, label_names labels)
{
    for (size_t label = 0; label < MAX_LABELS; label++) {
        uint32_t symbol = 0;
        while (symbol < s->n_symbols[id] && strcmp(s->names[id][symbol], labels[label]) != 0)
            symbol++;
        s->names[id][symbol] = labels[label];
        s->symbols[id][label] = symbol;
        s->n_symbols[id] = MAX(s->n_symbols[id], symbol + 1);
    }
}

static hld_status open_sequencer(void *state, const model_file *file, const hld_options *options,
                                 const kernel_set *kernels, hld_error *err)
{
    sequencer *s = state;
    TRY(tagger_annotator.open(&s->tagger, file, options, kernels, err));
    number_labels(s, SEQUENCE_UNIVERSAL_TAG, s->tagger.universal_tags);
    number_labels(s, SEQUENCE_PENN_TAG, s->tagger.tags);
    number_labels(s, SEQUENCE_DEP, s->tagger.deps);
    for (size_t label = 0; label < MAX_LABELS; label++)
        s->continues_word[label] = strcmp(s->tagger.deps[label], CONTINUES_WORD) == 0;
    return HLD_OK;
}

static void annotate_words(const void *state, passage *words)
{
    tagger_annotator.annotate_words(state, words);
}

static void annotate_passage(const void *state, passage *p)
{
    const sequencer *s = state;
    tagger_annotator.annotate_passage(state, p);
    const uint32_t *deps = stream_of(p, STREAM_DEP);
    uint32_t *tokens = p->labelled[SEQUENCE_PIECE];
    size_t n = 0;
    for (uint32_t i = 0; i < p->n; i++)
        if (i == 0 || !s->continues_word[deps[i]])
            tokens[n++] = i;
    for (const sequence_id *id = sequence_ids; id < sequence_ids + COUNT_OF(sequence_ids); id++) {
        const uint32_t *labels = *id == SEQUENCE_DEP ? deps : stream_of(p, STREAM_TAG);
        for (size_t i = 0; i < n; i++)
            p->labelled[*id][i] = s->symbols[*id][labels[tokens[i]]];
        p->sequences[*id] = (sequence){.n = n,
                                       .symbols = p->labelled[*id],
                                       .tokens = tokens,
                                       .n_symbols = s->n_symbols[*id],
                                       .names = s->names[*id]};
    }
}

static const char *label(const void *state, stream_id id, uint32_t value)
{
    return tagger_annotator.label(state, id, value);
}

const annotator_kind tagger_sequences_annotator = {.name = "tagger-sequences",
                                                   .state_size = sizeof(sequencer),
                                                   .open = open_sequencer,
                                                   .annotate_words = annotate_words,
                                                   .annotate_passage = annotate_passage,
                                                   .label = label};
