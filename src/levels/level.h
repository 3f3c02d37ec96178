/* A level turns an annotated passage into one kind of evidence. */
#ifndef HLD_LEVELS_LEVEL_H
#define HLD_LEVELS_LEVEL_H

#include "annotate/passage.h"
#include "store/model_file.h"

#define MAX_LEVELS 8
#define LEVEL_NAME_SIZE 24

/* A level's state is `state_size` zeroed bytes, read-only once open. */
typedef struct {
    const char *name;
    size_t state_size;

    /* `part` is the level's name in the model, such as "word". */
    hld_status (*open)(void *state, const model_file *file, const char *part,
                       const kernel_set *kernels, hld_error *err);

    /* The passage's score. Unless `evidence` is null, also each token's share. evidence: [p->n] */
    double (*score)(const void *state, double *evidence, passage *p);

    /* The weight that the method gave the level in this passage; null where it gives none. */
    double (*attention)(const void *state, const passage *p);
} level_kind;

/* Adds the same to each token's evidence, so that it sums to the score. evidence: [n] */
static inline void level_evidence_to(double *evidence, size_t n, double score)
{
    for (size_t i = 0; i < n; i++)
        score -= evidence[i];
    for (size_t i = 0; i < n; i++)
        evidence[i] += score / (double)n;
}

#endif
