/* A template names a kind of feature: some streams, each at an offset from the token. The text
 * "tag[-1] tag, form" holds two: this token's tag with the one before, and the word as written.
 * Models store their templates, so a change of features does not change the file format. */
#ifndef HLD_ANNOTATE_TEMPLATES_H
#define HLD_ANNOTATE_TEMPLATES_H

#include "annotate/passage.h"
#include "store/model_file.h"

#define MAX_TEMPLATE_PARTS 6

typedef struct {
    size_t n_parts;
    stream_id streams[MAX_TEMPLATE_PARTS];
    int offsets[MAX_TEMPLATE_PARTS];
    uint32_t seed;
} feature_template;

typedef struct {
    size_t n;
    feature_template at[MAX_TEMPLATES];
} template_set;

/* Takes only the streams below `n_streams`. */
hld_status templates_parse(template_set *set, const char *text, stream_id n_streams,
                           hld_error *err);

/* The same, from the section "<part>.<field>". */
hld_status templates_open(template_set *set, const model_file *file, const char *part,
                          const char *field, stream_id n_streams, hld_error *err);

/* Hashes each template at each token, into p->hashes[template]. */
void templates_hash(passage *p, const template_set *set, const kernel_set *kernels);

#endif
