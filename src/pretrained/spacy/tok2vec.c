#include "pretrained/spacy/tok2vec.h"

#include <string.h>

#define MAX_LAYER_REACH 4

static_assert(BLOCK_WORDS + 2 * MAX_DEPTH * MAX_LAYER_REACH <= MAX_EMBEDDED, "one call a block");

static hld_status read_layer(tok2vec *t, const network *net, size_t nth, matrix_precision precision)
{
    convolution *c = &t->layers[nth];
    packed reach = network_setting(net, (layer_name){"expand_window", nth}, "window_size");
    c->reach = packed_integer(reach, 0);
    if (c->reach == 0 || c->reach > MAX_LAYER_REACH)
        return fail_unsupported(net->folder, "a window's size is not 1 to %d", MAX_LAYER_REACH);
    t->reach += c->reach;
    float *values = nullptr, *bias = nullptr;
    size_t width = t->embedding.width;
    /* The embedding has the first maxout. */
    TRY(maxout_read(&c->maxout, &values, &bias, net, 1 + nth, width, (2 * c->reach + 1) * width));
    if (c->reach == 1 && precision == PRECISION_FP32)
        return convolution_prepare_tiled(c, values, bias, net->folder->err);
    return convolution_prepare_plain(c, values, bias, precision, net->folder->err);
}

hld_status tok2vec_read(tok2vec *t, spacy_folder *f, matrix_precision precision)
{
    static const char *const known[] = {
        "extract_features", "list2ragged", "ints-getitem", "hashembed",     "maxout",
        "layernorm",        "dropout",     "ragged2list",  "expand_window", nullptr};
    TRY(lexicon_read(&t->embedding.lexicon, f));
    network net;
    TRY(network_read(&net, f, "tok2vec/model", known));
    TRY(embedding_read(&t->embedding, &net));
    size_t depth = network_count(&net, "expand_window");
    if (depth > MAX_DEPTH || network_count(&net, "maxout") != 1 + depth)
        return fail_unsupported(f, "its encoder is not up to %d maxout layers", MAX_DEPTH);
    t->depth = depth;
    for (size_t i = 0; i < depth; i++)
        TRY(read_layer(t, &net, i, precision));
    if (network_padding(&net) != t->reach)
        return fail_unsupported(f, "its encoder does not pad a text as far as it reads");
    return HLD_OK;
}

void tok2vec_free(tok2vec *t)
{
    embedding_free(&t->embedding);
    for (size_t i = 0; i < t->depth; i++)
        convolution_free(&t->layers[i]);
}

bool tok2vec_state_init(tok2vec_state *s, const tok2vec *t, multiplier *m)
{
    size_t n_rows = BLOCK_WORDS + 2 * t->reach, n_scratch = 0;
    for (size_t i = 0; i < t->depth; i++)
        n_scratch = MAX(n_scratch, convolution_scratch_size(&t->layers[i], n_rows));
    s->network = t;
    s->rows = floats_new((n_rows + TILE) * t->embedding.width);
    s->scratch = floats_new(n_scratch);
    return embedder_init(&s->embedder, &t->embedding, m) && s->rows && s->scratch;
}

void tok2vec_state_free(tok2vec_state *s)
{
    embedder_free(&s->embedder);
    free(s->rows);
    free(s->scratch);
}

hld_status tok2vec_encode(const float **out, tok2vec_state *s, const split_text *text, size_t first,
                          size_t n, hld_error *err)
{
    const tok2vec *t = s->network;
    size_t width = t->embedding.width, n_rows = n + 2 * t->reach;
    size_t before = MIN(t->reach, first), after = MIN(t->reach, text->n - first - n);
    /* Past the text's ends are zeros, which go through the layers as words do. */
    float *start = s->rows + (t->reach - before) * width;
    memset(s->rows, 0, (t->reach - before) * width * sizeof *start);
    TRY(embed_words(start, &s->embedder, text, first - before, before + n + after, err));
    memset(start + (before + n + after) * width, 0, (t->reach - after) * width * sizeof *start);
    for (const convolution *c = t->layers; c < t->layers + t->depth; c++) {
        n_rows -= 2 * c->reach;
        TRY(convolve(s->rows, n_rows, c, s->scratch, s->embedder.multiplier, err));
    }
    *out = s->rows;
    return HLD_OK;
}
