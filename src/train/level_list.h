/* Which of its method's levels a model is to have. */
#ifndef HLD_TRAIN_LEVEL_LIST_H
#define HLD_TRAIN_LEVEL_LIST_H

#include "levels/level.h"
#include "store/model_writer.h"

/* The HLD paper's four. */
typedef enum {
    LEVEL_WORD,
    LEVEL_POS,
    LEVEL_DEP,
    LEVEL_SEMANTIC,
    N_HLD_LEVELS
} level_id;

extern const char *const hld_level_names[N_HLD_LEVELS + 1];

typedef struct {
    size_t n;
    size_t at[MAX_LEVELS];         /* Places among the choices, ascending. */
    const char *names[MAX_LEVELS]; /* Their names. */
    bool has[MAX_LEVELS];          /* For each of the choices. */
} level_list;

/* From names such as "word,pos", or all with null. The choices end with null. */
hld_status level_list_parse(level_list *out, const char *names, const char *const *choices,
                            hld_error *err);

/* Adds the section "model.levels". */
void add_level_names(model_writer *writer, const level_list *levels);

#endif
