#include "pretrained/spacy/embedding.h"

#include <string.h>

#include "pretrained/dense/lanes.h"
#include "pretrained/spacy/ids.h"

/* The cache is emptied when it holds this much. */
#define MAX_SEEN_WORDS (1 << 15)
#define MAX_SEEN_BYTES (1 << 20)

/* New words are always multiplied by the kernel for this many rows, so that a word's vector is the
 * same to the bit whichever text brought it. */
#define BATCH (MATRIX_BLOCK / 4)

static hld_status read_table(word_embedding *e, const network *net, size_t nth, packed columns)
{
    const layer_name layer = {"hashembed", nth};
    uint64_t column = packed_integer(network_setting(net, layer, "column"), SIZE_MAX);
    uint64_t seed = packed_integer(network_setting(net, layer, "seed"), UINT64_MAX);
    slice name = packed_bytes(packed_item(columns, column));
    if (!name.at || seed > UINT32_MAX)
        return fail_damaged(net->folder, "an embedding table lacks its attribute or its seed");
    lexical_attribute attribute = lexical_attribute_named(name);
    if (attribute == N_LEXICAL_ATTRIBUTES)
        return fail_unsupported(net->folder, "it embeds the attribute '%.*s'", QUOTED(name));
    size_t shape[] = {0, e->width};
    float *rows = nullptr;
    TRY(network_tensor(&rows, shape, 2, net, layer, "E"));
    if ((e->width = shape[1]) > MAX_WIDTH)
        return fail_unsupported(net->folder, "it is over %d units wide", MAX_WIDTH);
    e->tables[nth] = (hash_table){attribute, (uint32_t)seed, (uint32_t)shape[0],
                                  floats_copy(rows, shape[0] * shape[1])};
    return e->tables[nth].rows ? HLD_OK : fail_memory(net->folder->err);
}

hld_status embedding_read(word_embedding *e, const network *net)
{
    size_t n_tables = network_count(net, "hashembed");
    if (n_tables == 0 || n_tables > COUNT_OF(e->tables))
        return fail_unsupported(net->folder, "it has %zu embedding tables", n_tables);
    e->n_tables = n_tables;
    packed columns = network_setting(net, (layer_name){"extract_features", 0}, "columns");
    for (size_t i = 0; i < n_tables; i++)
        TRY(read_table(e, net, i, columns));
    float *values = nullptr, *bias = nullptr;
    TRY(maxout_read(&e->maxout, &values, &bias, net, 0, e->width, n_tables * e->width));
    /* Few words miss the cache, so int8 would gain little here. */
    return fixed_matrix_new(&e->mix, values, bias, e->maxout.n_pieces * e->width,
                            n_tables * e->width, PRECISION_FP32, net->folder->err);
}

void embedding_free(word_embedding *e)
{
    lexicon_free(&e->lexicon);
    for (size_t i = 0; i < e->n_tables; i++)
        free(e->tables[i].rows);
    fixed_matrix_free(e->mix);
    maxout_free(&e->maxout);
}

bool embedder_init(embedder *s, const word_embedding *e, multiplier *m)
{
    *s = (embedder){.embedding = e,
                    .multiplier = m,
                    .vectors = floats_new(MAX_SEEN_WORDS * e->width),
                    .gathered = floats_new(BATCH * e->n_tables * e->width),
                    .mixed = floats_new(BATCH * e->maxout.n_pieces * e->width)};
    return s->vectors && s->gathered && s->mixed;
}

void embedder_free(embedder *s)
{
    string_set_free(&s->seen);
    free(s->vectors);
    free(s->gathered);
    free(s->mixed);
    buffer_free(&s->scratch);
}

/* out: [width] */
WIDE static void sum_rows(float *restrict out, const hash_table *table, uint64_t id, size_t width)
{
    uint32_t keys[KEYS_PER_ID];
    const float *rows[KEYS_PER_ID];
    spacy_embedding_keys(keys, id, table->seed);
    for (size_t k = 0; k < KEYS_PER_ID; k++)
        rows[k] = table->rows + keys[k] % table->n_rows * width;
    for (size_t i = 0; i < width; i++)
        out[i] = rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i];
}

/* out: [n_tables][width] */
static void gather(float *out, embedder *s, const split_text *text, size_t word)
{
    const word_embedding *e = s->embedding;
    for (const hash_table *t = e->tables; t < e->tables + e->n_tables; t++, out += e->width)
        sum_rows(out, t, lexicon_id(&e->lexicon, t->attribute, text, word, &s->scratch), e->width);
}

/* Finishes the vectors of the `n` newest words. */
static hld_status mix_gathered(embedder *s, size_t n, hld_error *err)
{
    const word_embedding *e = s->embedding;
    TRY(matrix_multiply(s->mixed, s->multiplier, e->mix, s->gathered, n, err));
    keep_greatest_piece(s->mixed, &e->maxout, n);
    normalise_rows(s->vectors + (string_set_count(&s->seen) - n) * e->width, nullptr, s->mixed,
                   e->maxout.n_pieces * e->width, &e->maxout, n);
    return s->scratch.failed ? fail_memory(err) : HLD_OK;
}

/* All that a word's vector depends on. */
static slice key_of(buffer *key, const split_text *text, size_t i)
{
    const spacy_word *word = &text->words[i];
    slice letters = word_text(text->text.at, word);
    key->n = 0;
    char *at = buffer_room(key, sizeof word->norm + 1 + letters.n);
    if (!at)
        return slice_of("");
    memcpy(at, &word->norm, sizeof word->norm);
    at[sizeof word->norm] = (char)space_follows(text, i);
    memcpy(at + sizeof word->norm + 1, letters.at, letters.n);
    return (slice){at, sizeof word->norm + 1 + letters.n};
}

static hld_status number_words(uint32_t *numbers, embedder *s, const split_text *text, size_t first,
                               size_t n, hld_error *err)
{
    size_t n_gathered = 0, n_in = s->embedding->n_tables * s->embedding->width;
    for (size_t i = 0; i < n; i++) {
        size_t n_seen = string_set_count(&s->seen);
        if (!string_set_add(&s->seen, key_of(&s->scratch, text, first + i), &numbers[i]))
            return fail_memory(err);
        if (numbers[i] == n_seen)
            gather(s->gathered + n_gathered++ * n_in, s, text, first + i);
        if (n_gathered == BATCH) {
            TRY(mix_gathered(s, n_gathered, err));
            n_gathered = 0;
        }
    }
    return mix_gathered(s, n_gathered, err);
}

hld_status embed_words(float *out, embedder *s, const split_text *text, size_t first, size_t n,
                       hld_error *err)
{
    if (string_set_count(&s->seen) + n > MAX_SEEN_WORDS || s->seen.bytes.n > MAX_SEEN_BYTES)
        string_set_free(&s->seen);
    uint32_t numbers[MAX_EMBEDDED];
    hld_status status = number_words(numbers, s, text, first, n, err);
    if (status != HLD_OK) {
        string_set_free(&s->seen);
        buffer_free(&s->scratch);
        return status;
    }
    size_t width = s->embedding->width;
    for (size_t i = 0; i < n; i++)
        memcpy(out + i * width, s->vectors + numbers[i] * width, width * sizeof *out);
    return HLD_OK;
}
