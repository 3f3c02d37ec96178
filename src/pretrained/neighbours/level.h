/* HLD's semantic level: how much likelier each target is after its context's neighbours among
 * machine texts than among human ones (Eq. 5 and 6). */
#ifndef HLD_PRETRAINED_NEIGHBOURS_LEVEL_H
#define HLD_PRETRAINED_NEIGHBOURS_LEVEL_H

#include "levels/level.h"

/* The paper's "analogously", read in three ways. */
typedef enum {
    KERNEL_SOFTMAX,      /* Targets too are weighed among one class's neighbours. */
    KERNEL_UNNORMALISED, /* Targets are not, so it counts how near they are. */
    KERNEL_JOINT,        /* Both are weighed among both classes' neighbours. */
    N_KERNELS
} target_kernel;

/* N_KERNELS for an unknown name. */
target_kernel kernel_from_name(const char *name);

typedef struct {
    target_kernel kernel;
    double context_temperature, target_temperature;
} interpolation;

/* The logarithm of Eq. 5 for one class, less any term that both classes share.
 * context_cosines, target_cosines: [n_neighbours] */
double log_probability(const interpolation *how, const double *context_cosines,
                       const double *target_cosines, size_t n_neighbours);

extern const level_kind neighbour_level;

#endif
