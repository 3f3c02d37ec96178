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

/* Room for the weights of this many tokens. */
static inline size_t attention_scratch(size_t length, size_t n_heads)
{
    return (length + 1) * n_heads + 16;
}

/* Every token of one sequence attends to every other. A row of `projected` is a token's query, key
 * and value. out: [length][width], scratch: [attention_scratch], projected: [length][3][width] */
void self_attention(float *out, float *scratch, const float *projected, size_t length,
                    size_t n_heads, size_t width);

/* The mean of the rows, made a unit vector. out: [width], x: [n_rows][width] */
void mean_direction(float *out, const float *x, size_t n_rows, size_t width);

#endif
