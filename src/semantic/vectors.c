#include "semantic/vectors.h"

#include "base/error.h"

typedef struct {
    const uint32_t *words; /* [word_mask + 1][WORD_CELL_SIZE] */
    uint32_t word_mask;
} vectors;

static hld_status open_vectors(void *state, const model_file *file, const hld_options *,
                               const kernel_set *, hld_error *err)
{
    vectors *v = state;
    const void *words;
    TRY(model_file_table(&words, &v->word_mask, file, vectors_annotator.name, "words", SECTION_U32,
                         WORD_CELL_SIZE, err));
    v->words = words;
    return HLD_OK;
}

static const uint32_t *find_word(const vectors *v, uint32_t key)
{
    static const uint32_t unknown[WORD_CELL_SIZE];
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        size_t cell = (size_t)((key + probe) & v->word_mask) * WORD_CELL_SIZE;
        if (v->words[cell + WORD_RANK] == 0)
            break;
        if (v->words[cell + WORD_KEY] == key)
            return v->words + cell;
    }
    return unknown;
}

/* Words without a vector are clustered by shape, which sets names and numbers apart. */
static void annotate_words(const void *state, passage *words)
{
    for (size_t i = 0; i < words->n; i++) {
        const uint32_t *cell = find_word(state, stream_of(words, STREAM_LOWER)[i]);
        stream_of(words, STREAM_RANK)[i] = cell[WORD_RANK];
        stream_of(words, STREAM_CLUSTER)[i] =
            cell[WORD_RANK] ? cell[WORD_CLUSTER] : stream_of(words, STREAM_SHAPE)[i];
    }
}

const annotator_kind vectors_annotator = {.name = "vectors",
                                          .state_size = sizeof(vectors),
                                          .open = open_vectors,
                                          .annotate_words = annotate_words};
