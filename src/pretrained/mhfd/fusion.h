/* Eq. 9 to 12, from the groups' features to log-odds, for a batch; forward and backward. */
#ifndef HLD_PRETRAINED_MHFD_FUSION_H
#define HLD_PRETRAINED_MHFD_FUSION_H

#include "pretrained/mhfd/semantic.h"

/* One thread's. A zeroed one is ready. Each d_ is the gradient of its namesake. Below, G is the
 * number of groups and W is FUSION_WIDTH. */
typedef struct {
    const head *head;
    size_t n; /* Texts. */
    float_list memory;

    float *inputs, *d_inputs; /* For each group, [n][its features] standardised */
    float *projected;         /* [G][n][W] before the activation */
    float *keys, *gates;      /* [G][n][W] */
    float *weights;           /* [G][n] alpha */

    /* [1 + G][n][W] all the groups fused, and then each F alone. */
    float *vectors, *d_vectors, *normalised;
    float *logits, *d_logits; /* [1 + G][n] */
    float *scratch;           /* [1 + G][n][W] */
} fusion;

/* Makes room, and clears the inputs and the gradients. False when out of memory. */
bool fusion_start(fusion *f, const head *h, size_t n);

/* Where one text's features of a group lie, in `inputs` or `d_inputs`. */
static inline float *features_in(float *array, const fusion *f, const head_group *group,
                                 size_t text)
{
    return array + group->first * f->n + text * group->n;
}

/* Where one text's F lies, in `vectors` or `d_vectors`, for the group at that place. */
static inline float *vector_in(float *array, const fusion *f, size_t g, size_t text)
{
    return array + ((1 + g) * f->n + text) * FUSION_WIDTH;
}

void fusion_forward(device *d, fusion *f);

/* Takes `d_logits`, and whatever has been added to `d_vectors`, and adds to `d_inputs`. With
 * `learning` it adds to the parameters' gradients too. */
void fusion_back(device *d, fusion *f, bool learning);

#endif
