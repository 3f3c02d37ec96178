/* The forward pass. A batch goes through one half of a layer at a time, a block of rows at a time,
 * so that the weights and the block's activations stay in the core's own cache. */
#include "pretrained/transformer/encoder.h"

#include <string.h>

#include "base/error.h"

#define BATCH_ROWS 2048
#define LINE_FLOATS 16

typedef struct {
    const encoder *encoder;
    multiplier *multiplier;
    const uint32_t *lengths;
    size_t n_sequences, n_rows;

    float *hidden;            /* [n_rows][width] */
    float *projected;         /* [block][3][width] */
    float *attended, *update; /* [block][width] */
    float *attention_weights;
} batch;

/* How many sequences fit in so many rows; one at least. */
static size_t sequences_within(size_t *n_rows, const uint32_t *lengths, size_t n, size_t most_rows)
{
    size_t count = 1;
    for (*n_rows = lengths[0]; count < n && *n_rows + lengths[count] <= most_rows; count++)
        *n_rows += lengths[count];
    return count;
}

static float *take(float **memory, size_t count)
{
    float *taken = *memory + -((uintptr_t)*memory / sizeof **memory) % LINE_FLOATS;
    *memory = taken + count + HEADS_AT_ONCE;
    return taken;
}

static hld_status find_room(batch *b, encoder_scratch *scratch, hld_error *err)
{
    const encoder *e = b->encoder;
    size_t block = MATRIX_BLOCK;
    for (size_t i = 0; i < b->n_sequences; i++)
        block = MAX(block, b->lengths[i]);
    size_t n_hidden = b->n_rows * e->width, n_projected = block * 3 * e->width;
    size_t n_block = block * e->width, n_weights = block * HEADS_AT_ONCE;
    size_t total = n_hidden + n_projected + 2 * n_block + n_weights +
                   (size_t)5 * (LINE_FLOATS + HEADS_AT_ONCE);
    if (total > scratch->memory.n) {
        if (!array_resize(&scratch->memory, total))
            return fail_memory(err);
        memset(scratch->memory.at, 0, total * sizeof *scratch->memory.at);
    }
    float *memory = scratch->memory.at;
    b->hidden = take(&memory, n_hidden);
    b->projected = take(&memory, n_projected);
    b->attended = take(&memory, n_block);
    b->update = take(&memory, n_block);
    b->attention_weights = take(&memory, n_weights);
    return HLD_OK;
}

static void embed_tokens(const batch *b, const uint32_t *ids)
{
    const encoder *e = b->encoder;
    float *row = b->hidden;
    for (size_t s = 0; s < b->n_sequences; s++) {
        float *first = row;
        for (size_t position = 0; position < b->lengths[s]; position++, row += e->width) {
            const float *of_id = e->of_id + *ids++ * e->width;
            for (size_t i = 0; i < e->width; i++)
                row[i] = of_id[i] + e->of_type[i];
        }
        add_and_normalise(first, e->of_position, &e->after_embedding, b->lengths[s], e->width);
    }
}

static hld_status attention_step(const batch *b, const encoder_layer *layer, hld_error *err)
{
    size_t width = b->encoder->width, n_rows;
    float *hidden = b->hidden;
    for (size_t s = 0; s < b->n_sequences; hidden += n_rows * width) {
        size_t end =
            s + sequences_within(&n_rows, b->lengths + s, b->n_sequences - s, MATRIX_BLOCK);
        TRY(matrix_multiply(b->projected, b->multiplier, layer->query_key_value, hidden, n_rows,
                            err));
        for (size_t row = 0; s < end; row += b->lengths[s++])
            self_attention(b->attended + row * width, b->attention_weights,
                           b->projected + row * 3 * width, b->lengths[s], b->encoder->n_heads,
                           width);
        TRY(matrix_multiply(b->update, b->multiplier, layer->attention_out, b->attended, n_rows,
                            err));
        add_and_normalise(hidden, b->update, &layer->after_attention, n_rows, width);
    }
    return HLD_OK;
}

static hld_status feed_forward_step(const batch *b, const encoder_layer *layer, hld_error *err)
{
    size_t width = b->encoder->width;
    for (size_t row = 0; row < b->n_rows; row += MATRIX_BLOCK) {
        size_t n_rows = MIN(MATRIX_BLOCK, b->n_rows - row);
        float *hidden = b->hidden + row * width;
        TRY(matrix_multiply_twice(b->update, b->multiplier, layer->expand, gelu, layer->contract,
                                  hidden, n_rows, err));
        add_and_normalise(hidden, b->update, &layer->after_feed_forward, n_rows, width);
    }
    return HLD_OK;
}

static hld_status embed_batch(float *out, const batch *b, const uint32_t *ids, hld_error *err)
{
    const encoder *e = b->encoder;
    embed_tokens(b, ids);
    for (const encoder_layer *layer = e->layers; layer < e->layers + e->n_layers; layer++) {
        TRY(attention_step(b, layer, err));
        TRY(feed_forward_step(b, layer, err));
    }
    for (size_t s = 0, row = 0; s < b->n_sequences; row += b->lengths[s++])
        mean_direction(out + s * e->width, b->hidden + row * e->width, b->lengths[s], e->width);
    return HLD_OK;
}

hld_status encoder_embed(float *out, encoder_scratch *scratch, const encoder *e,
                         const uint32_t *ids, const uint32_t *lengths, size_t n_sequences,
                         hld_error *err)
{
    if (!scratch->multiplier)
        TRY(multiplier_new(&scratch->multiplier, err));
    batch b = {.encoder = e, .multiplier = scratch->multiplier};
    for (size_t done = 0; done < n_sequences; done += b.n_sequences, ids += b.n_rows) {
        b.lengths = lengths + done;
        b.n_sequences = sequences_within(&b.n_rows, b.lengths, n_sequences - done, BATCH_ROWS);
        TRY(find_room(&b, scratch, err));
        TRY(embed_batch(out + done * e->width, &b, ids, err));
    }
    return HLD_OK;
}

void encoder_scratch_free(encoder_scratch *scratch)
{
    multiplier_free(scratch->multiplier);
    free(scratch->memory.at);
}
