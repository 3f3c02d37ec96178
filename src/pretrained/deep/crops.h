/* What the encoder learns from: runs of subwords, cut anywhere from the passages. Two cores can
 * read only part of a large corpus, so most are drawn from passages that the quick levels find
 * hard. */
#ifndef HLD_PRETRAINED_DEEP_CROPS_H
#define HLD_PRETRAINED_DEEP_CROPS_H

#include "pretrained/annotators/windows.h"
#include "pretrained/deep/quick_scores.h"

typedef struct {
    const uint32_t *ids; /* [n] */
    size_t n;
    bool machine;
} crop;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(crop) list; /* As many of each class. */
    size_t n_subwords;
    uint64_t digest;
    selection chosen; /* Holds the ids. */
} crop_set;

/* From the texts of FOLD_FITTED, about as many subwords as the option says. */
hld_status draw_crops(crop_set *set, training *t, corpus *c, const quick_scores *quick,
                      const text_model *encoder, hld_error *err);

void crop_set_free(crop_set *set);

#endif
