/* The distilled tagger: part-of-speech tags and dependency labels, without heads.
 *
 * It runs three linear classifiers over hashed features, each reading what the one before wrote
 * for all the neighbours. No token waits for another's decision, so the rows of many load at once.
 */
#ifndef HLD_SYNTAX_TAGGER_H
#define HLD_SYNTAX_TAGGER_H

#include "annotate/annotator.h"
#include "annotate/templates.h"

#define MAX_LABELS ROW_WIDTH
#define LABEL_SIZE 32

/* The label of each character of a word but the first, as Universal Dependencies has for a word
 * that was split. */
#define CONTINUES_WORD "goeswith"

typedef enum {
    STAGE_GUESS,
    STAGE_TAG,
    STAGE_DEP,
    N_STAGES
} stage_id;

/* The sections of a stage, and the stream that it writes. */
typedef struct {
    const char *templates_field, *rows_field;
    stream_id output;
} stage_layout;

extern const stage_layout stage_layouts[N_STAGES];

typedef struct {
    template_set templates;
    const int8_t *rows; /* [row_mask + 1][ROW_WIDTH] each feature's score for each label */
    uint32_t row_mask;
} tagger_stage;

typedef char label_names[MAX_LABELS][LABEL_SIZE];

typedef struct {
    const kernel_set *kernels;
    tagger_stage stages[N_STAGES];
    label_names tags, deps;
    label_names universal_tags; /* Each tag's usual Universal Dependencies tag. */
    uint8_t roles[MAX_LABELS];  /* What each tag does in a clause. */
} tagger;

extern const annotator_kind tagger_annotator;

/* Sets `roles` from `universal_tags`. */
void tagger_assign_roles(tagger *t);

/* Hashes a stage's features into p->hashes. The stages before it must have run. */
void tagger_hash_features(const tagger *t, stage_id stage, passage *p);

void tagger_run_stage(const tagger *t, stage_id stage, passage *p);

#endif
