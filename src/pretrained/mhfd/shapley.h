/* Splits a passage's log-odds among the groups, exactly: there are only eight coalitions. */
#ifndef HLD_PRETRAINED_MHFD_SHAPLEY_H
#define HLD_PRETRAINED_MHFD_SHAPLEY_H

#include "pretrained/mhfd/fusion.h"

typedef struct {
    double base;                /* The log-odds with every group at its references. */
    double values[N_GROUPS];    /* They sum to the passage's log-odds less that. */
    double attention[N_GROUPS]; /* Eq. 9's alpha. */
} group_shares;

/* Also the log-odds' slope along each feature, averaged over the way from the references, as in
 * integrated gradients. slopes: [n_features] zeroed, or null; features: [n_features] standardised
 */
hld_status share_among_groups(group_shares *out, float *slopes, device *d, fusion *f, const head *h,
                              const float *features, hld_error *err);

#endif
