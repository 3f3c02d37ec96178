/* A transformer's layers, but for its matrix products. Rows are tokens. */
#ifndef HLD_PRETRAINED_TRANSFORMER_LAYERS_H
#define HLD_PRETRAINED_TRANSFORMER_LAYERS_H

#include <stddef.h>

typedef struct {
    const float *gain, *bias; /* [width] */
    float epsilon;
} layer_norm;

/* x = LayerNorm(x + added). x, added: [n_rows][width] */
void add_and_normalise(float *x, const float *added, const layer_norm *norm, size_t n_rows,
                       size_t width);

/* x * Phi(x), to within 2e-5. x: [n] */
void gelu(float *x, size_t n);

/* Attention works on all heads side by side, up to this many, and may read and write so many floats
 * past the end of each of its buffers. */
#define HEADS_AT_ONCE 16

/* Sequences are often shorter than a vector, so attention's rows have the heads innermost. This is
 * where it keeps the feature that other implementations have at `index`. */
static inline size_t attention_place(size_t index, size_t n_heads, size_t width)
{
    return index % (width / n_heads) * n_heads + index / (width / n_heads);
}

/* Every token of one sequence attends to every other. A row of `projected` is a token's query, key
 * and value. out: [length][width], scratch: [length][HEADS_AT_ONCE], projected: [length][3][width]
 */
void self_attention(float *out, float *scratch, const float *projected, size_t length,
                    size_t n_heads, size_t width);

/* The mean of the rows, made a unit vector. out: [width], x: [n_rows][width] */
void mean_direction(float *out, const float *x, size_t n_rows, size_t width);

#endif
