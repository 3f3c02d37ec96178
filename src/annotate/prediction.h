/* What a language model expected at one place of a text, beside the subword that came. */
#ifndef HLD_ANNOTATE_PREDICTION_H
#define HLD_ANNOTATE_PREDICTION_H

#include <stdint.h>

/* In nats. */
typedef struct {
    float log_probability;
    float entropy;       /* Of its expectations, */
    float variance;      /* and of the log-probability under them. */
    float cross_entropy; /* Of them, under a second model's; 0 where there is none. */
    uint32_t rank;       /* From 1 for the likeliest. */
} prediction;

#endif
