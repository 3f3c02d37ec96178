/* What MHFD learns from: passages, with all that does not change while it learns. */
#ifndef HLD_PRETRAINED_MHFD_EXAMPLES_H
#define HLD_PRETRAINED_MHFD_EXAMPLES_H

#include "pretrained/annotators/text_model.h"
#include "pretrained/mhfd/head.h"
#include "pretrained/training/corpus.h"

typedef struct {
    const float *features;     /* Of the groups but the semantic one, end to end, as measured. */
    const uint32_t *ids;       /* [n_pieces] the encoder's subwords */
    const uint32_t *sentences; /* [n_pieces] the sentence of each */
    size_t n_pieces, n_sentences;
    float weight; /* The two classes weigh the same, and the mean is 1. */
    bool machine;
} passage_example;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(passage_example) list;
    uint64_t digest;
    selection chosen; /* Holds their arrays. */
} passage_set;

/* From the texts of one fold. The annotators that the head's groups need are open. */
hld_status gather_examples(passage_set *set, training *t, corpus *c, uint8_t fold, const head *h,
                           const text_model *encoder, hld_error *err);

void passage_set_free(passage_set *set);

/* Where a group's features lie in an example. */
static inline size_t place_in_example(const head *h, size_t feature)
{
    return feature - (h->encoder_width ? h->groups[0].n : 0);
}

#endif
