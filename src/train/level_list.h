/* The HLD paper's four levels, and which of them a model is to have. */
#ifndef HLD_TRAIN_LEVEL_LIST_H
#define HLD_TRAIN_LEVEL_LIST_H

#include "store/model_writer.h"

typedef enum {
    LEVEL_WORD,
    LEVEL_POS,
    LEVEL_DEP,
    LEVEL_SEMANTIC,
    N_HLD_LEVELS
} level_id;

const char *level_name(level_id id);

typedef struct {
    size_t n;
    level_id at[N_HLD_LEVELS]; /* Ascending. */
    bool has[N_HLD_LEVELS];
} level_list;

/* From names such as "word,pos", or all with null. */
hld_status level_list_parse(level_list *out, const char *names, hld_error *err);

/* Adds the section "model.levels". */
void add_level_names(model_writer *writer, const level_list *levels);

#endif
