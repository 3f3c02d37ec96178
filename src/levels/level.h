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
} level_kind;

#endif
