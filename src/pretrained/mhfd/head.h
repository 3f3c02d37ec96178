/* All of MHFD's parameters but the encoder's. */
#ifndef HLD_PRETRAINED_MHFD_HEAD_H
#define HLD_PRETRAINED_MHFD_HEAD_H

#include "pretrained/mhfd/groups.h"
#include "pretrained/transformer/linear.h"
#include "store/model_writer.h"

#define HEAD_PART "fusion"

/* Of each F in Eq. 9 to 12. */
#define FUSION_WIDTH ((size_t)128)

/* The semantic group's features are Eq. 3's, and then the mean hidden state. */
enum {
    SEMANTIC_CONSISTENCY,
    SEMANTIC_MEAN
};

typedef struct {
    group_id id;
    size_t first, n; /* Its features, among those of all the groups. */
    linear project;
} head_group;

typedef struct {
    /* Set these, and call head_lay_out. */
    size_t encoder_width; /* 0 without the semantic group. */
    size_t adapter_width; /* 0 for no adapter. */
    bool syntactic, statistical;
    bool attends; /* Or else the groups are averaged. */

    size_t n_groups, n_features, n_parameters;
    head_group groups[N_GROUPS];
    linear adapter_down, adapter_up; /* Eq. 1 */
    linear feature, attention, gate; /* Eq. 9 and 11 */
    layer_norm norm;                 /* Eq. 12 */
    linear classify;

    /* [n_features] A feature enters as (x - centre) * scale. A group that is left out, for Shapley
     * values, enters as its references. */
    float *centres, *scales, *references;
} head;

/* Fills in the rest. With `parameters` null, only the numbers. */
void head_lay_out(head *h, float *parameters);

/* Gives a head that is laid out its first values. */
void head_initialise(head *h, uint64_t seed);

/* Far from the training texts a feature counts no further. out, features: [group->n] */
void head_standardise(float *out, const head *h, const head_group *group, const float *features);

void head_write(model_writer *writer, const head *h, const float *parameters);

/* The file must outlive it. */
hld_status head_open(head *h, const model_file *file, hld_error *err);

#endif
